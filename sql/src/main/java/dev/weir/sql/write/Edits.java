package dev.weir.sql.write;

import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.sql.engine.Engine;
import dev.weir.sql.engine.Scope;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A temp table of the rows that a statement changes or drops, by file and row number. */
final class Edits {
    static final String DELETED = "weir_deleted";
    static final Field FILE = new Field(Scope.FILE, Primitive.INT);
    static final Field ROW = new Field(Scope.ROW, Primitive.BIGINT);

    /** A file's edits are {@code count} rows of the sorted list, from {@code first}. */
    record Range(DataFile file, long first, long count, long deletions) {}

    final String name;
    private final Engine engine;
    private final Scope.Target target;
    private @Nullable List<Range> ranges;

    Edits(Engine engine, Scope.Target target) throws IOException {
        this.engine = engine;
        this.target = target;
        this.name = engine.newName();
        engine.execute("CREATE TEMP TABLE " + name + " ("
                + DuckSql.declare(List.of(FILE, ROW, new Field(DELETED, Primitive.BOOLEAN))) + ")");
    }

    /** Marks as deleted the rows of {@code table} that a FROM clause gives, and returns how many. */
    long remove(String table, String from) throws IOException {
        return engine.execute("INSERT INTO " + name + " BY NAME SELECT * FROM (SELECT " + table + "." + Scope.FILE
                + ", " + table + "." + Scope.ROW + ", true AS " + DELETED + " FROM " + from + ") WHERE #1 IS NOT NULL");
    }

    /** One for each file that is hit. No edit may be added afterwards. */
    List<Range> ranges() throws IOException {
        if (ranges == null) {
            ranges = findRanges();
        }
        return ranges;
    }

    private List<Range> findRanges() throws IOException {
        List<Range> ranges = new ArrayList<>();
        long first = 0;
        for (List<String> row : engine.rows("SELECT " + Scope.FILE + ", count(*), count(" + DELETED + ") FROM " + name
                + " GROUP BY 1 ORDER BY 1")) {
            long count = Long.parseLong(row.get(1));
            ranges.add(new Range(
                    target.files().get(Integer.parseInt(row.get(0))), first, count, Long.parseLong(row.get(2))));
            first += count;
        }
        return ranges;
    }

    /** Moves the edits into the sorted list that an {@link EditCursor} walks. */
    Path drain() throws IOException {
        Path sorted = engine.export(
                "SELECT * FROM " + name + " ORDER BY " + Scope.FILE + ", " + Scope.ROW,
                rowsPerGroup(ranges().stream().mapToLong(Range::count).sum(), ranges().size()));
        engine.execute("DROP TABLE " + name);
        return sorted;
    }

    /** Each file reads the row groups that hold its edits, so those should be about one file's share. */
    static long rowsPerGroup(long edits, int files) {
        return Math.max(2048, Math.min(122_880, edits / Math.max(1, files)));
    }

    /** The ranges of a list that nothing has sorted, or null if it is out of order or has a row twice. */
    static @Nullable List<Range> rangesIfSorted(Path list, List<DataFile> files) throws IOException {
        long[] counts = new long[files.size()];
        try (ParquetFile file = ParquetFile.open(list)) {
            BatchReader reader = new BatchReader(file, StructType.of(FILE, ROW));
            long[] fileOf = ((LeafVector) reader.batch().vectors[0]).values;
            long[] rowOf = ((LeafVector) reader.batch().vectors[1]).values;
            for (long last = -1; reader.next(); ) {
                for (int i = 0; i < reader.batch().size; i++) {
                    long place = fileOf[i] << Integer.SIZE | Math.toIntExact(rowOf[i]);
                    if (place <= last) {
                        return null;
                    }
                    last = place;
                    counts[(int) fileOf[i]]++;
                }
            }
        }
        List<Range> ranges = new ArrayList<>();
        long first = 0;
        for (int i = 0; i < counts.length; first += counts[i++]) {
            if (counts[i] > 0) {
                ranges.add(new Range(files.get(i), first, counts[i], 0));
            }
        }
        return ranges;
    }
}
