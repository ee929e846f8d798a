package dev.weir.ingest.landing;

import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.text.TypeGuess;
import dev.weir.columnar.type.DataType;
import dev.weir.formats.Conventions;
import dev.weir.formats.SchemaConflictException;
import dev.weir.ingest.feed.Shaping;
import dev.weir.table.Table;
import dev.weir.table.change.Widener;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a landing does about columns that are too narrow, before it gives up on a record or on the table. */
final class Outgrowth {
    private final Table table;
    private final Shaping shaping;
    private final Shaper shaper;
    private final Conventions conventions;
    private final @Nullable Widener widener;

    /** A schema is noted again with every new batch. */
    private final Set<Outgrown> tried = new HashSet<>();

    /** Whether the expressions can follow a column to a type. Each record that needs the type asks. */
    private final Map<List<?>, Boolean> followed = new HashMap<>();

    Outgrowth(Table table, Shaping shaping, Shaper shaper, @Nullable Widener widener) {
        this.table = table;
        this.shaping = shaping;
        this.shaper = shaper;
        this.conventions = shaper.conventions;
        this.widener = widener;
    }

    /**
     * Follows the schemas that have been met, and then widens this column. Returns if nothing was widened.
     *
     * @throws CommitRefusedException once something was, so that the records are read again
     */
    void meet(@Nullable Outgrown needed) throws IOException {
        for (Outgrown stated = conventions.takeOutgrown(); stated != null; stated = conventions.takeOutgrown()) {
            try {
                if (tried.add(stated)) {
                    widen(stated);
                }
            } catch (Widener.TooLargeException e) {
                // The table goes on for as long as the values fit.
            }
        }
        try {
            if (needed != null) {
                widen(needed);
            }
        } catch (Widener.TooLargeException e) {
            throw new SchemaConflictException(String.valueOf(e.getMessage()));
        }
    }

    private void widen(Outgrown column) throws IOException {
        Head before = table.lastSeen();
        TableDefinition definition = before.definition();
        DataType wider = column.wider(new TypeGuess());
        if (widener == null
                || definition == null
                || wider == null
                || (!wider.isInteger() && isBehindKey(definition, column))
                || !followed.computeIfAbsent(
                        List.of(column.path(), wider), unused -> shaper.canFollow(definition, column, wider))) {
            return;
        }
        boolean hidden = column.isIn(HiddenColumns.of(definition))
                && (shaping.computed(column.column()) != null || !column.isIn(definition.columns()));
        if (hidden) {
            table.define(
                    now -> now == null ? null : HiddenColumns.keep(now, column.retyped(HiddenColumns.of(now), wider)));
        } else {
            widener.widen(table, column);
        }
        if (hidden || table.lastSeen().layout() != before.layout()) {
            throw new CommitRefusedException("column " + column.path() + " was widened");
        }
    }

    /** A key that is computed from 10.0 need not be the one that 10 gave. */
    private boolean isBehindKey(TableDefinition definition, Outgrown column) {
        return shaping.fieldsBehind(List.of(definition
                        .properties()
                        .getOrDefault(ChangeTable.KEY, "")
                        .split(",")))
                .contains(column.column());
    }
}
