package dev.weir.table.history;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import dev.weir.table.TableView;
import dev.weir.table.definition.Columns;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A file of an earlier state, with the columns and the deleted rows that it had there. */
record KeptFile(TableView view, DataFile file) {
    long rows() throws IOException {
        return view.liveRows(List.of(file));
    }

    /** Whether the table still has it, with the same rows. */
    boolean isLiveIn(TableView now) throws IOException {
        return now.snapshot().partition(file.partition()).files().containsKey(file.name())
                && now.index().deletedRows(file).equals(view.index().deletedRows(file));
    }

    /** Whether every engine reads it rightly under the definition. */
    boolean suits(TableDefinition definition) {
        return definition.onlyAppendsTo(view.definition());
    }

    /** @param column as the file's own definition has it */
    boolean hasValues(Field column) throws IOException {
        try (ParquetFile input = view.open(file)) {
            for (BatchReader reader = new BatchReader(input, StructType.of(column)); reader.next(); ) {
                Batch batch = reader.batch();
                if (IntStream.range(0, batch.size).anyMatch(row -> batch.vectors[0].present[row])) {
                    return true;
                }
            }
            return false;
        }
    }

    /**
     * The columns to read so as to fill these, one for one.
     *
     * @throws WeirException if a value of the file would have no place
     */
    StructType columnsFor(StructType wanted) throws IOException {
        StructType own = view.definition().dataColumns();
        List<Field> left = new ArrayList<>(own.fields());
        List<Field> read = new ArrayList<>();
        for (Field column : wanted.fields()) {
            Field source = Reversal.counterpart(own, column);
            boolean fits = source != null
                    && (Columns.onlyAppends(source.type(), column.type())
                            || Widening.mayHold(column.type(), source.type()))
                    && left.remove(source);
            read.add(new Field(source != null && fits ? source.name() : "weir_absent_" + read.size(), column.type()));
        }
        for (Field column : left) {
            if (hasValues(column)) {
                throw new WeirException("rows that have landed since have values of " + column
                        + ", for which the earlier columns have no place");
            }
        }
        return new StructType(read);
    }
}
