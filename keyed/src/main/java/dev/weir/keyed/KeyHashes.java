package dev.weir.keyed;

import static java.util.stream.Collectors.joining;

import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.sql.engine.Context;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.change.RowRouter;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A deleted key's version must stay, or a replay of an older change would bring its row back. The key itself need not:
 * a hash finds the version again when a change of that key comes.
 */
record KeyHashes(Context context, TableView changes) {
    /** The hashed versions of the keys that these changes have or move to, with their keys. Null if none is hashed. */
    @Nullable
    String versionsFor(String pending) throws IOException {
        List<DataFile> files = KeyedMerge.files(changes, ChangeTable.HASHED);
        if (files.isEmpty()) {
            return null;
        }
        String newKey = new Gaps(ChangeTable.rowColumns(changes.definition().columns()), key()).newKey();
        return "FROM (SELECT * EXCLUDE (" + keys() + ") FROM "
                + context.scope().target(changes, files).view()
                + ") JOIN (SELECT *, " + hash() + " AS " + ChangeTable.KEY_HASH + " FROM (SELECT " + keys() + " FROM "
                + pending
                + " UNION SELECT " + newKey + " FROM " + pending + " WHERE " + ChangeTable.NEW_KEY
                + " IS NOT NULL)) USING (" + ChangeTable.KEY_HASH + ")";
    }

    /**
     * Hashes every key that has no row, whether a change, a statement or retention took that.
     *
     * @param keyed read after the changes, so that it has all that their versions stand for
     */
    void hashAllBut(TableView keyed) throws IOException {
        List<DataFile> files = KeyedMerge.files(changes, ChangeTable.MERGED);
        if (files.isEmpty()) {
            return;
        }
        String versions = context.scope().target(changes, files).view();
        String truncate = ChangeTable.OPERATION + " = 'TRUNCATE'";
        context.engine()
                .execute("CREATE TEMP TABLE weir_gone AS SELECT DISTINCT " + keys() + " FROM (FROM " + versions
                        + " WHERE NOT " + truncate + ") ANTI JOIN "
                        + context.scope().target(keyed, keyed.files()).view() + " USING (" + keys() + ")");
        if (context.engine().count("weir_gone") == 0) {
            return;
        }
        String rest = History.VERSION_COLUMNS + ", " + ChangeTable.MERGE;
        String gone = " JOIN weir_gone USING (" + keys() + ")";
        try (PendingRewrite rewrite = changes.rewrite(Rewrite.Operation.COMPACT);
                RowRouter router = new RowRouter(context, changes, changes.definition(), rewrite)) {
            files.forEach(rewrite::retire);
            VersionFiles.write(
                    context, router, key(), "SELECT " + keys() + ", " + rest + " FROM " + versions + " ANTI" + gone);
            context.addRows(
                    router,
                    "SELECT " + hash() + " AS " + ChangeTable.KEY_HASH + ", " + rest
                            + VersionFiles.inState(ChangeTable.HASHED) + " FROM " + versions + " SEMI" + gone);
            router.finish();
            context.commit(rewrite, CrossCheck.rows(DataFile.rows(files)));
        }
    }

    /** The table's id goes into it, so that one key has another hash in each table. */
    private String hash() {
        StructType columns = changes.definition().columns();
        return key().stream()
                .map(name -> " || coalesce(sha256(" + asText(columns.field(columns.indexOf(name))) + "), '-')")
                .collect(joining(
                        "",
                        "left(sha256(" + DuckSql.text(changes.snapshot().head().table()),
                        "), 32)"));
    }

    /** The same text after the column has been widened. */
    private static String asText(Field column) {
        String name = DuckSql.name(column.name());
        if (column.type() instanceof DecimalType decimal && decimal.scale() > 0) {
            return "rtrim(rtrim(" + name + "::VARCHAR, '0'), '.')";
        }
        return name + (column.type().isFloating() ? "::DOUBLE" : "") + "::VARCHAR";
    }

    private List<String> key() {
        return KeyedMerge.keyOf(changes.definition());
    }

    private String keys() {
        return DuckSql.names(key());
    }
}
