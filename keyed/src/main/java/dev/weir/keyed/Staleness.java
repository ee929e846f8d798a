package dev.weir.keyed;

import dev.weir.base.Text;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Snapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a keyed table falls short of the changes that have landed.
 *
 * @param pending changes that wait for a merge
 * @param deadLetters changes that no merge will see until they are replayed
 * @param missingRows rows that the last whole snapshot did not have
 * @param unknownValueRows rows that have null for a value that Debezium left out
 * @param discarded changes whose dead letters were deleted
 * @param truncated whether a TRUNCATE statement took rows that the source has
 * @param mergeFailure why the last merge failed, while changes still wait
 */
public record Staleness(
        TableName table,
        long pending,
        long deadLetters,
        long missingRows,
        long unknownValueRows,
        long discarded,
        boolean truncated,
        @Nullable String mergeFailure) {
    public static Staleness of(Warehouse warehouse, TableName keyed) throws IOException {
        Snapshot changes = warehouse.table(ChangeTable.of(keyed)).snapshot();
        long pending =
                changes.partition(ChangeTable.partition(ChangeTable.PENDING)).rows();
        Head head = warehouse.table(keyed).head();
        return new Staleness(
                keyed,
                pending,
                changes.head().deadLetterCount(),
                head.exists() ? MissingRows.count(head.requireDefinition()) : 0,
                head.exists() ? UnknownValues.count(head.requireDefinition()) : 0,
                changes.head().exists() ? changes.head().requireDefinition().number(ChangeTable.DISCARDED) : 0,
                head.exists() && head.requireDefinition().properties().containsKey(ChangeTable.TRUNCATED),
                pending == 0 ? null : new MergeFailure(warehouse, keyed).reason());
    }

    /** Each reason why the table will not come to equal its source by itself. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        if (deadLetters > 0) {
            problems.add("rows may be stale, because of " + Text.count(deadLetters, "dead letter")
                    + "; see weir dead-letters " + table + ", fix the cause, and add --replay");
        }
        if (mergeFailure != null) {
            problems.add("its merge fails, and " + Text.count(pending, "change") + " must wait: " + mergeFailure);
        }
        String refresh = "; send the rows again, as by a snapshot, and run weir compact " + table
                + " --missing-rows delete, or keep to accept the table as it is";
        if (discarded > 0) {
            problems.add("rows may be stale, since it never got " + Text.count(discarded, "discarded dead letter")
                    + refresh);
        }
        if (truncated) {
            problems.add("it lacks the rows that TRUNCATE took" + refresh);
        }
        missingRowsProblem().ifPresent(problems::add);
        unknownValuesProblem().ifPresent(problems::add);
        return problems;
    }

    Optional<String> unknownValuesProblem() {
        return unknownValueRows == 0
                ? Optional.empty()
                : Optional.of("a large value is null in " + Text.count(unknownValueRows, "row")
                        + ", since Debezium left it out as unchanged and no change that has it has landed;"
                        + " replay any dead letters, or have Debezium take a snapshot");
    }

    Optional<String> missingRowsProblem() {
        return missingRows == 0
                ? Optional.empty()
                : Optional.of("the last snapshot lacked " + Text.count(missingRows, "row")
                        + " that the table has, which the source may have deleted unseen; run weir compact " + table
                        + " --missing-rows delete, or keep if the snapshot had a filter");
    }
}
