package dev.weir.keyed;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.dialect.function.DuckSql;
import dev.weir.sql.engine.Context;
import dev.weir.table.change.RowRouter;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/**
 * The files that hold the keys' versions. Every merge looks its keys up in them, so they are sorted by key and cut into
 * ranges: statistics then skip most, and threads share the rest.
 */
final class VersionFiles {
    private static final int MAX_FILES = 64;
    private static final int RANGES = 8;
    private static final long MIN_RANGE_ROWS = 1 << 18;
    private static final int ROWS_PER_GROUP = 16 * Batch.MAX_ROWS;

    private VersionFiles() {}

    /** @param versions a query for the key's columns and {@link History#VERSION_COLUMNS} */
    static void write(Context context, RowRouter router, List<String> key, String versions) throws IOException {
        Path sorted = context.engine()
                .export(
                        "SELECT *" + inState(ChangeTable.MERGED) + " FROM (" + versions + ") ORDER BY "
                                + DuckSql.names(key),
                        ROWS_PER_GROUP);
        try (ParquetFile file = ParquetFile.open(sorted)) {
            long rangeRows = Math.max(MIN_RANGE_ROWS, file.rows() / RANGES + 1);
            long open = 0;
            for (BatchReader reader = new BatchReader(file, router.columns()); reader.next(); ) {
                router.add(reader.batch());
                open += reader.batch().size;
                if (open >= rangeRows) {
                    router.finish();
                    open = 0;
                }
            }
        }
        Files.delete(sorted);
    }

    /** The select item, after a comma, that puts rows in this partition of the change table. */
    static String inState(String state) {
        return ", " + DuckSql.text(state) + " AS " + ChangeTable.STATE;
    }

    /**
     * Now and then, the smaller files, up to one that outweighs them all. So a version is rewritten only a few times.
     */
    static List<DataFile> toFold(List<DataFile> files) {
        if (files.size() < MAX_FILES) {
            return List.of();
        }
        List<DataFile> bySize =
                files.stream().sorted(Comparator.comparingLong(DataFile::rows)).toList();
        int count = 0;
        for (long rows = 0;
                count < bySize.size()
                        && (count < MAX_FILES / 2 || bySize.get(count).rows() <= rows);
                count++) {
            rows += bySize.get(count).rows();
        }
        return bySize.subList(0, count);
    }
}
