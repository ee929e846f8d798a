package dev.weir.table;

import dev.weir.base.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.FieldIds;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** What the files of a rewrite must add up to, taken from its inputs and not from the code that writes them. */
public final class CrossCheck {
    private long missingRows;
    /** By top-level column, the values that are not null: those of the inputs less those of the outputs. */
    private final Map<String, Long> missingValues = new HashMap<>();

    private final Set<String> outputs = new HashSet<>();
    private boolean countsValues;

    private CrossCheck(long rows, boolean countsValues) {
        this.missingRows = rows;
        this.countsValues = countsValues;
    }

    /** The new files hold this many rows. */
    public static CrossCheck rows(long rows) {
        return new CrossCheck(rows, false);
    }

    /** The new files hold the rows of these, each of which is then given to {@link #addInput}. */
    public static CrossCheck sameRowsAs(List<DataFile> inputs) {
        // Other writers' statistics are not trusted.
        return new CrossCheck(DataFile.rows(inputs), inputs.stream().allMatch(file -> file.foreign() == null));
    }

    public synchronized void addInput(ParquetFile file) {
        missingRows -= file.deleted().cardinality();
        countsValues &= file.deleted().isEmpty();
        countValues(file, 1);
    }

    public synchronized void expectMore(long rows) {
        missingRows += rows;
    }

    /** Reads a new file's footer back from the store, once. */
    public synchronized void addOutput(Store store, String path, long rows, @Nullable FieldIds ids) throws IOException {
        if (outputs.contains(path)) {
            return;
        }
        try (ParquetFile file = store.footer(path).resolve(ids)) {
            requireRows(file, rows);
            missingRows -= file.rows();
            outputs.add(path);
            countValues(file, -1);
        }
    }

    private synchronized void countValues(ParquetFile file, int sign) {
        file.fileColumns()
                .fields()
                .forEach((name, field) -> field.leaves(null, name).forEach(match -> {
                    for (RowGroup group : file.footer().row_groups) {
                        ColumnMetaData column = group.columns.get(match.leaf().index()).meta_data;
                        countsValues &= column.isSetStatistics() && column.statistics.isSetNull_count();
                        if (countsValues) {
                            missingValues.merge(
                                    name, sign * (column.num_values - column.statistics.null_count), Long::sum);
                        }
                    }
                }));
    }

    public synchronized void verify() {
        if (missingRows != 0) {
            throw mismatch(Math.abs(missingRows) + " rows");
        }
        missingValues.forEach((column, missing) -> {
            if (countsValues && missing != 0) {
                throw mismatch(Math.abs(missing) + " values of column " + column);
            }
        });
    }

    static void requireRows(ParquetFile file, long rows) {
        if (file.rows() != rows) {
            throw new WeirException(file.name() + " has " + file.rows() + " rows where " + rows
                    + " were written; restore it, and run weir verify");
        }
    }

    private static WeirException mismatch(String what) {
        return new WeirException("the new files differ from their inputs by " + what
                + ", so nothing was committed; run weir verify, and if it finds nothing report this as a bug");
    }
}
