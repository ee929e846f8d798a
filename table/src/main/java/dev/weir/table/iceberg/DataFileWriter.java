package dev.weir.table.iceberg;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.FieldIds;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.SealedFile;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Writes Weir's files as one version of a table wants them: with field ids, and with its identity partition columns. */
final class DataFileWriter {
    record Stored(long bytes, Metrics metrics) {}

    private final TableMetadata metadata;
    private final StructType columns;
    private final FieldIds ids;

    DataFileWriter(TableMetadata metadata, TableDefinition definition) {
        this.metadata = metadata;
        this.columns = definition.columns();
        this.ids = ColumnIds.of(metadata, metadata.schema().asStruct(), name -> true);
    }

    /** @param byName whether a column of the file is to get a new id when it commits */
    Stored write(SealedFile file, String partition, Store store, String path, boolean byName) throws IOException {
        // Its columns are then no longer the table's, or not yet: the commit is refused, or the name mapping serves.
        if (byName || !ids.cover(file.columns())) {
            try (OutputStream out = store.create(path, file.maxBytes())) {
                return new Stored(file.writeTo(out), new Metrics(file.rows(), null, null, null, null));
            }
        }
        Batch constants = identityValues(partition, file.columns());
        SealedFile.Written written;
        try (OutputStream out = store.create(path, file.maxBytesWith(constants))) {
            written = file.writeTo(out, ids, constants);
        }
        return new Stored(written.bytes(), FileMetrics.of(written.footer(), ids, metadata.schema()));
    }

    private Batch identityValues(String partition, StructType present) {
        PartitionSpec spec = metadata.spec();
        StructLike tuple = PartitionValues.tuple(spec, partition);
        List<Field> fields = new ArrayList<>();
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < spec.fields().size(); i++) {
            String name = metadata.schema()
                    .findColumnName(spec.fields().get(i).sourceId())
                    .toLowerCase(Locale.ROOT);
            Field field = columns.find(name);
            if (spec.fields().get(i).transform().isIdentity() && field != null && !present.has(name)) {
                fields.add(field);
                values.add(javaValue(tuple.get(i, Object.class), field.type()));
            }
        }
        Batch row = new Batch(new StructType(fields), 1);
        JavaValues.addRow(row, values);
        return row;
    }

    /** From Iceberg's form of a value to {@link JavaValues}'. */
    static @Nullable Object javaValue(@Nullable Object value, DataType type) {
        if (value instanceof Number number && (type == Primitive.DATE || type == Primitive.TIMESTAMP)) {
            return type == Primitive.DATE
                    ? LocalDate.ofEpochDay(number.longValue())
                    : Instant.EPOCH.plus(number.longValue(), ChronoUnit.MICROS);
        }
        if (value instanceof ByteBuffer bytes) {
            return ByteBuffers.toByteArray(bytes);
        }
        return value instanceof Integer number
                ? (Object) number.longValue()
                : value instanceof CharSequence ? value.toString() : value;
    }
}
