package dev.weir.keyed;

import static dev.weir.table.definition.ChangeTable.LOG;
import static dev.weir.table.definition.ChangeTable.MERGE;
import static dev.weir.table.definition.ChangeTable.OFFSET;
import static dev.weir.table.definition.ChangeTable.OPERATION;
import static dev.weir.table.definition.ChangeTable.PARTITION;
import static dev.weir.table.definition.ChangeTable.SENT;
import static dev.weir.table.definition.ChangeTable.STEP;
import static dev.weir.table.definition.ChangeTable.VERSION;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.dialect.function.DuckSql;
import dev.weir.sql.engine.Engine;
import dev.weir.sql.engine.Scope;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which changes stand, in two tables that hold no more of a row than its key.
 *
 * <ul>
 *   <li>{@code weir_history} has the changes of the pending keys that stand, each later than those of a lower {@code weir_rank}. The
 *       first of a key may be its stored version, which has no {@link Scope#FILE}.
 *   <li>{@code weir_latest} has those that are pending and their key's last, and stored versions that {@link ValueSources} has amended.
 * </ul>
 *
 * In both, {@code weir_new} is false for a change that an earlier merge has put in the table.
 */
final class History {
    private static final String MARK = String.join(", ", Mark.COLUMNS);
    /** What is stored with a key. */
    static final String VERSION_COLUMNS = OPERATION + ", " + MARK + ", " + ChangeTable.UNCHANGED;

    /** 0 for a stored version, 1 for a change that is merged but not yet tidied away, and 2 for a new one. */
    private static final String STAGE = "((" + Scope.FILE + " IS NOT NULL)::INTEGER + weir_new::INTEGER)";

    private record Truncate(long id, long stage, Mark mark) {}

    private final Engine engine;
    private final TableDefinition changes;
    private final String keys;
    private final String head;
    private final Gaps gaps;
    private final String marked;
    private final boolean hasGaps;
    private final @Nullable Truncate truncate;
    private final Tally tally;

    /** @param unconsumed the indexes of the pending files that came after the last merge */
    History(
            Engine engine,
            TableDefinition changes,
            List<String> key,
            String pending,
            List<Integer> unconsumed,
            String versions)
            throws IOException {
        this.engine = engine;
        this.changes = changes;
        this.keys = DuckSql.names(key);
        this.head = keys + ", " + VERSION_COLUMNS;
        this.gaps = new Gaps(ChangeTable.rowColumns(changes.columns()), key);
        this.marked = gaps.marked(withAllColumns(pending));
        engine.execute("CREATE TEMP TABLE weir_pending AS SELECT " + head + ", " + ChangeTable.NEW_KEY + ", "
                + Scope.FILE + ", " + Scope.ROW
                + ", list_contains(" + unconsumed + "::INTEGER[], " + Scope.FILE + ") AS weir_new FROM "
                + marked + " WHERE " + OPERATION + " <> 'NONE'");
        String stored = withAllColumns(versions);
        boolean byColumn =
                changes.properties().getOrDefault(ChangeTable.ORDER, "").startsWith(ChangeTable.BY_COLUMN);
        truncate = byColumn ? null : lastTruncate(stored);
        tally = new Tally(
                engine.count("weir_pending WHERE weir_new"), byColumn ? orderByColumn(stored) : orderByTopic(stored));
        engine.execute(
                "CREATE TEMP TABLE weir_latest AS FROM " + lastOfEachKey() + " AND " + Scope.FILE + " IS NOT NULL");
        hasGaps = ValueSources.find(engine, gaps, byColumn);
    }

    UnchangedValues values() {
        return new UnchangedValues(engine, marked, gaps, hasGaps);
    }

    Tally tally() {
        return tally;
    }

    /** Whether the table must lose every row whose key is not in {@code weir_history}. */
    boolean truncates() {
        return truncate != null && truncate.stage() == 2;
    }

    /** Whether {@code weir_history} has every key that stands, so that no stored version is needed any more. */
    boolean isWhole() {
        return truncate != null && truncate.stage() > 0;
    }

    /**
     * A query for the versions to store.
     *
     * @param merge greater than that of any earlier merge
     * @param folded a view of stored versions that these are to replace
     */
    String versionsToStore(long merge, @Nullable String folded) {
        String select = "SELECT " + head + ", " + merge + "::BIGINT AS " + MERGE + " FROM ";
        if (truncate != null && isWhole()) {
            return select + lastOfEachKey() + " UNION ALL " + select + "weir_truncates WHERE weir_id = "
                    + truncate.id();
        }
        return folded == null
                ? select + "weir_latest"
                : lastStored(
                        "(" + select + "weir_latest UNION ALL SELECT " + head + ", " + MERGE + " FROM " + folded + ")");
    }

    private String lastOfEachKey() {
        return "weir_history QUALIFY row_number() OVER (PARTITION BY " + keys + " ORDER BY weir_rank DESC) = 1";
    }

    /** A dry run cannot give an older change table the columns that it lacks. */
    private String withAllColumns(String view) {
        return ChangeTable.COLUMNS.fields().stream()
                .filter(column -> !changes.columns().has(column.name()))
                .map(column -> ", " + DuckSql.cast("NULL", column.type()) + " AS " + column.name())
                .collect(joining("", "(SELECT *", " FROM " + view + ")"));
    }

    /** Versions that were stored with no merge's number were ordered by position alone. A truncate's key is null. */
    private String lastStored(String versions) {
        return "SELECT " + head + ", " + MERGE + " FROM " + versions + " QUALIFY row_number() OVER (PARTITION BY "
                + keys
                + " ORDER BY " + MERGE + " DESC NULLS LAST, " + VERSION + " DESC, " + STEP + " DESC, " + OFFSET
                + " DESC) = 1";
    }

    private String pendingAnd(String versions) {
        return "FROM weir_pending WHERE " + OPERATION + " <> 'TRUNCATE' UNION ALL BY NAME SELECT " + head
                + ", false AS weir_new FROM (" + lastStored(versions) + ")";
    }

    /** The keys that rows move to count too. */
    private String ofPendingKeys(String versions) {
        return "(FROM " + versions + " SEMI JOIN (SELECT " + keys + " FROM weir_pending UNION ALL SELECT "
                + gaps.newKey() + " FROM weir_pending WHERE " + ChangeTable.NEW_KEY + " IS NOT NULL) USING (" + keys
                + "))";
    }

    private long orderByColumn(String versions) throws IOException {
        List<String> oldest = engine.rows(
                        "SELECT count(*) > count(" + VERSION + "), coalesce(min(" + VERSION + "), 0) FROM weir_pending")
                .get(0);
        // A delete has no version, and takes the highest before it. With none of those, versions below every pending
        // one decide nothing, and the files' statistics skip them.
        String all = Boolean.parseBoolean(oldest.get(0))
                ? "SELECT * REPLACE (coalesce(" + VERSION + ", max(" + VERSION + ") OVER (PARTITION BY " + keys
                        + " ORDER BY " + OFFSET + "), " + (Long.MIN_VALUE + 1) + ") AS " + VERSION
                        + ") FROM (FROM weir_pending UNION ALL BY NAME SELECT " + head + ", false AS weir_new FROM "
                        + ofPendingKeys(versions) + ")"
                : pendingAnd(ofPendingKeys("(FROM " + versions + " WHERE " + VERSION + " >= " + oldest.get(1) + ")"));
        engine.execute("CREATE TEMP TABLE weir_history AS SELECT *, row_number() OVER rising AS weir_rank FROM (" + all
                + ") WINDOW rising AS (PARTITION BY " + keys + " ORDER BY " + VERSION + ", " + STEP + ", " + OFFSET
                + ", weir_new DESC) QUALIFY"
                + " coalesce(bool_and(weir_new) OVER (rising ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), true)");
        return engine.count("weir_pending WHERE weir_new") - engine.count("weir_history WHERE weir_new");
    }

    private @Nullable Truncate lastTruncate(String versions) throws IOException {
        String truncates = " WHERE " + OPERATION + " = 'TRUNCATE'";
        engine.execute(
                "CREATE TEMP TABLE weir_truncates AS SELECT *, row_number() OVER () AS weir_id FROM (FROM weir_pending"
                        + truncates + " UNION ALL BY NAME SELECT " + head + ", false AS weir_new FROM ("
                        + lastStored("(FROM " + versions + truncates + ")") + "))");
        List<Truncate> all = new ArrayList<>();
        engine.forEachRow(
                "SELECT weir_id, " + STAGE + " AS stage, " + MARK + " FROM weir_truncates ORDER BY stage, " + SENT
                        + " NULLS FIRST, " + OFFSET,
                row -> all.add(new Truncate(number(row, 0), number(row, 1), Mark.parse(row.subList(2, row.size())))));
        return all.stream()
                .reduce((last, next) -> next.mark().againstTruncate(last.mark()) == Mark.Verdict.EARLIER ? last : next)
                .orElse(null);
    }

    /** Nearly every key's changes are in one partition and never go back, so that all stand. Only the rest are contested. */
    private long orderByTopic(String versions) throws IOException {
        String stored =
                isWhole() ? "(FROM " + versions + " WHERE " + OPERATION + " <> 'TRUNCATE')" : ofPendingKeys(versions);
        String goesBack = Stream.of(STAGE, VERSION, STEP)
                .map(column -> column + " < lag(" + column + ") OVER topic")
                .collect(joining(" OR "));
        engine.execute(
                "CREATE TEMP TABLE weir_history AS SELECT *, row_number() OVER () AS weir_id, row_number() OVER topic AS weir_rank, "
                        + goesBack + " OR "
                        + PARTITION + " <> lag(" + PARTITION + ") OVER topic OR " + mayPrecedeTruncate()
                        + " AS weir_contested FROM (" + pendingAnd(stored) + ") WINDOW topic AS (PARTITION BY " + keys
                        + " ORDER BY " + OFFSET + ", " + STAGE + ")");
        return engine.count("weir_history WHERE weir_contested") == 0 ? 0 : settleContests();
    }

    private String mayPrecedeTruncate() {
        if (truncate == null) {
            return "false";
        }
        Mark mark = truncate.mark();
        String behind = "(" + VERSION + " <= " + mark.version() + " OR " + STEP + " < " + mark.step() + ")";
        return PARTITION + " IS NULL OR " + SENT + " <= " + mark.sentMicros()
                + (mark.partition() == null
                        ? ""
                        : " OR (" + PARTITION + " = " + mark.partition() + " AND " + OFFSET + " < " + mark.offset()
                                + ")")
                + (mark.log() == null ? "" : " OR (" + LOG + " = " + DuckSql.text(mark.log()) + " AND " + behind + ")");
    }

    private long settleContests() throws IOException {
        // A clock can step back, and a partition's order holds all the same: hence a change's turn.
        engine.execute("CREATE TEMP TABLE weir_contests AS SELECT weir_id, min(weir_id) OVER (PARTITION BY " + keys
                + ") AS contest, "
                + OPERATION + ", " + STAGE + " AS stage, " + MARK + ", max(" + SENT + ") OVER (PARTITION BY " + keys
                + ", "
                + STAGE + ", " + PARTITION + " ORDER BY " + OFFSET + ") AS turn FROM weir_history"
                + " SEMI JOIN (FROM weir_history WHERE weir_contested) USING (" + keys + ")");
        Path ranks = engine.newFile();
        long passedOver;
        try (Writer standing = Files.newBufferedWriter(ranks)) {
            standing.write("weir_id,weir_rank\n");
            Contests contests = new Contests(truncate == null ? null : truncate.mark(), standing);
            engine.forEachRow(
                    "SELECT * EXCLUDE (turn) FROM weir_contests ORDER BY contest, stage, turn NULLS FIRST, " + OFFSET,
                    row -> contests.add(new Contests.Entry(
                            number(row, 0),
                            number(row, 1),
                            ChangeTable.Operation.valueOf(requireNonNull(row.get(2))),
                            number(row, 3) == 2,
                            Mark.parse(row.subList(4, row.size())))));
            passedOver = contests.finish();
        }
        engine.execute("CREATE TEMP TABLE weir_ranks AS FROM read_csv(" + DuckSql.text(ranks)
                + ", header = true, auto_detect = false, columns = {weir_id: 'BIGINT', weir_rank: 'BIGINT'})");
        engine.execute(
                "UPDATE weir_history h SET weir_rank = r.weir_rank FROM weir_ranks r WHERE h.weir_id = r.weir_id");
        engine.execute(
                "DELETE FROM weir_history WHERE weir_id IN (SELECT weir_id FROM weir_contests ANTI JOIN weir_ranks USING (weir_id))");
        return passedOver;
    }

    private static long number(List<@Nullable String> row, int index) {
        return Long.parseLong(requireNonNull(row.get(index)));
    }
}
