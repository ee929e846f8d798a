package dev.weir.table.change;

import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.text.Numeral;
import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.text.TypeGuess;
import dev.weir.columnar.type.StructType;
import dev.weir.table.TableView;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one column of a table, to learn which types would keep its numbers. */
final class StoredNumbers {
    private StoredNumbers() {}

    /** Stops early once no type would. */
    static void addTo(TypeGuess guess, TableView view, Outgrown column) throws IOException {
        StructType columns = view.definition().dataColumns();
        for (DataFile file : column.isIn(columns) ? view.files() : List.<DataFile>of()) {
            try (ParquetFile input = view.open(file)) {
                for (BatchReader reader = new BatchReader(input, column.alone(columns)); reader.next(); ) {
                    for (int row = 0; row < reader.batch().size; row++) {
                        add(guess, JavaValues.get(reader.batch().vectors[0], row));
                    }
                    if (column.wider(guess) == null) {
                        return;
                    }
                }
            }
        }
    }

    private static void add(TypeGuess guess, @Nullable Object value) {
        if (value instanceof List<?> parts) {
            parts.forEach(part -> add(guess, part));
        } else if (value instanceof Map<?, ?> map) {
            map.values().forEach(part -> add(guess, part));
        } else if (value instanceof Double number && Double.isFinite(number)) {
            guess.addNumber(Numeral.digitsOf(number).toString());
        } else if (value != null) {
            guess.addNumber(value.toString());
        }
    }
}
