package dev.weir.load;

import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.table.change.RowRouter;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

record ParquetSource(Sources.Found file) implements RowSource.Typed {
    @Override
    public StructType columns() throws IOException {
        try (ParquetFile parquet = ParquetFile.openFooter(file.content(), file.path())) {
            return new StructType(parquet.columns().fields().stream()
                    .map(field -> new Field(ColumnNames.legal(field.name()), field.type(), field.name()))
                    .toList());
        }
    }

    /** Adds the file to an unpartitioned table with these columns, or returns false if it spells a name otherwise. */
    boolean spliceInto(RowRouter router, StructType columns) throws IOException {
        try (ParquetFile parquet = ParquetFile.open(file.content(), file.path())) {
            if (!columns.names().containsAll(parquet.fileColumns().fields().keySet())) {
                return false;
            }
            parquet.requireRewritableAs(columns);
            parquet.checkValuesAgainst(columns);
            router.splice(parquet);
            return true;
        }
    }

    @Override
    public void read(StructType columns, RowSource.Sink sink) throws IOException {
        try (ParquetFile parquet = ParquetFile.open(file.content(), file.path())) {
            Map<String, String> spelling = new HashMap<>();
            parquet.fileColumns()
                    .fields()
                    .keySet()
                    .forEach(name -> spelling.putIfAbsent(ColumnNames.legal(name), name));
            StructType asInFile = new StructType(columns.fields().stream()
                    .map(field -> new Field(spelling.getOrDefault(field.name(), field.name()), field.type()))
                    .toList());
            parquet.requireRewritableAs(asInFile);
            parquet.checkValuesAgainst(asInFile);
            double rows = 0;
            for (BatchReader reader = new BatchReader(parquet, asInFile); reader.next(); ) {
                sink.accept(reader.batch().renamed(columns));
                rows += reader.batch().size;
                file.reached().accept(rows / parquet.rows());
            }
        }
    }
}
