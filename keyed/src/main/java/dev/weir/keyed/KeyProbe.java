package dev.weir.keyed;

import dev.weir.base.Parallel;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.ColumnKeeper;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.sql.engine.Context;
import dev.weir.sql.engine.Pruner;
import dev.weir.table.TableView;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Partition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that may hold some keys from their partition, key range and bloom filter, so that no other is fetched or read.
 *
 * @param wanted a relation with the key's columns
 */
record KeyProbe(Context context, TableView table, List<String> key, String wanted) {
    /** More keys than this hit nearly every file anyway. */
    private static final int MAX_KEYS = 100_000;

    List<DataFile> filesThatMayMatch() throws IOException {
        List<Partition> partitions = table.snapshot().partitions();
        for (String name : table.definition().partitionColumns().names()) {
            if (key.contains(name)) {
                String among = DuckSql.name(name) + " IN (SELECT " + DuckSql.name(name) + " FROM " + wanted + ")";
                partitions = Pruner.filter(context.engine(), table.definition(), partitions, among);
            }
        }
        List<DataFile> files = partitions.stream()
                .flatMap(partition -> partition.files().values().stream())
                .toList();
        Field column = column(table.definition(), key);
        List<Object> values = column == null || files.size() < 2 ? null : values(column);
        if (column == null || values == null) {
            return files;
        }
        Set<DataFile> hit = ConcurrentHashMap.newKeySet();
        Parallel.forEach(files, context.threads(), file -> {
            if (mayHold(file, column, values)) {
                hit.add(file);
            }
        });
        return files.stream().filter(hit::contains).toList();
    }

    /** The first of the key's columns by which files can be ruled out. */
    static @Nullable Field column(TableDefinition table, List<String> key) {
        return table.dataColumns().fields().stream()
                .filter(field -> key.contains(field.name())
                        && (field.type().isText() || field.type() == Primitive.INT || field.type() == Primitive.BIGINT))
                .min(Comparator.comparingInt(field -> key.indexOf(field.name())))
                .orElse(null);
    }

    /** In Parquet's order and as its statistics hold them, or null if there are too many. */
    private @Nullable List<Object> values(Field column) throws IOException {
        List<Object> values = new ArrayList<>();
        try (ParquetFile file = ParquetFile.open(context.engine()
                .export(
                        "SELECT DISTINCT " + DuckSql.name(column.name()) + " FROM " + wanted + " ORDER BY 1",
                        MAX_KEYS))) {
            if (file.rows() > MAX_KEYS) {
                return null;
            }
            for (BatchReader reader = new BatchReader(file, StructType.of(column)); reader.next(); ) {
                LeafVector vector = (LeafVector) reader.batch().vectors[0];
                for (int row = 0; row < reader.batch().size; row++) {
                    long value = vector.values[row];
                    values.add(
                            vector.isBytes
                                    ? Binary.fromConstantByteArray(vector.heap.copyOf(value))
                                    : column.type() == Primitive.INT ? (Object) (int) value : (Object) value);
                }
            }
        }
        return values;
    }

    private boolean mayHold(DataFile data, Field column, List<Object> values) throws IOException {
        // Another writer's column may have another physical type.
        if (data.foreign() != null) {
            return true;
        }
        try (ParquetFile file = table.openFooter(data)) {
            for (BlockMetaData group : new ParquetMetadataConverter()
                    .fromParquetMetadata(file.footer())
                    .getBlocks()) {
                for (ColumnChunkMetaData chunk : group.getColumns()) {
                    if (chunk.getPath().toDotString().equals(column.name())
                            && (isNarrower(chunk, column)
                                    || passesBloomFilter(file, chunk, inRange(values, chunk.getStatistics())))) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    /** Another engine widens an Iceberg column without rewriting its files. */
    private static boolean isNarrower(ColumnChunkMetaData chunk, Field column) {
        return column.type() == Primitive.BIGINT
                && chunk.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT32;
    }

    @SuppressWarnings("unchecked") // the values have the statistics' own type
    private static List<Object> inRange(List<Object> values, Statistics<?> statistics) {
        if (!statistics.hasNonNullValue()) {
            return values;
        }
        Comparator<Object> order = (Comparator<Object>) statistics.comparator();
        int from = Collections.binarySearch(values, statistics.genericGetMin(), order);
        int to = Collections.binarySearch(values, statistics.genericGetMax(), order);
        return values.subList(from < 0 ? ~from : from, to < 0 ? ~to : to + 1);
    }

    private static boolean passesBloomFilter(ParquetFile file, ColumnChunkMetaData chunk, List<Object> values)
            throws IOException {
        BloomFilter filter = values.isEmpty() ? null : ColumnKeeper.bloomFilter(file, chunk);
        return values.stream().anyMatch(value -> filter == null || filter.findHash(filter.hash(value)));
    }
}
