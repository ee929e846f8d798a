package dev.weir.table.iceberg;

import static java.util.Objects.requireNonNullElse;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.read.ValueRange;
import dev.weir.columnar.text.Fit;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.FieldIds;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.table.FileIndex;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.relocated.com.google.common.base.Suppliers;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PartitionMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntConsumer;
import org.roaringbitmap.RoaringBitmap;

/** One snapshot's field ids, bounds and delete files. */
final class IcebergIndex implements FileIndex {
    private final TableMetadata metadata;
    private final IcebergFiles files;
    private final FileIO io;
    private final Store store;
    private final FieldIds ids;
    private final Supplier<FieldIds> allIds;
    private final StructType columns;

    private final Map<String, List<DeleteFile>> byDataFile = new HashMap<>();
    private final PartitionMap<List<DeleteFile>> byPartition;
    private final List<DeleteFile> global = new ArrayList<>();

    private final Map<String, BitSet> deleted = new HashMap<>();
    private final Map<String, Map<String, RoaringBitmap>> positions = new HashMap<>();
    private final Map<List<String>, EqualityDeletes> equalities = new HashMap<>();

    IcebergIndex(TableMetadata metadata, TableDefinition definition, IcebergFiles files, FileIO io, Store store) {
        this.metadata = metadata;
        this.files = files;
        this.io = io;
        this.store = store;
        this.ids = ColumnIds.of(
                metadata,
                metadata.schema().asStruct(),
                Set.copyOf(definition.dataColumns().names())::contains);
        this.allIds =
                Suppliers.memoize(() -> ColumnIds.of(metadata, metadata.schema().asStruct(), name -> true));
        this.columns = definition.columns();
        this.byPartition = PartitionMap.create(metadata.specsById());
        for (DeleteFile file : files.deleteFiles()) {
            String only = ContentFileUtil.referencedDataFileLocation(file);
            if (only != null) {
                byDataFile.computeIfAbsent(only, path -> new ArrayList<>()).add(file);
            } else if (isEquality(file) && metadata.spec(file.specId()).isUnpartitioned()) {
                global.add(file);
            } else {
                byPartition
                        .computeIfAbsent(file.specId(), file.partition(), ArrayList::new)
                        .add(file);
            }
        }
    }

    @Override
    public FieldIds fieldIds() {
        return ids;
    }

    @Override
    public String metadataFile() {
        return metadata.metadataFileLocation();
    }

    @Override
    public @Nullable Unplaced unplaced(DataFile file) {
        org.apache.iceberg.DataFile raw = raw(file);
        if (raw.specId() == metadata.defaultSpecId()) {
            return null;
        }
        Map<String, @Nullable Object> constants = new HashMap<>();
        identityValues(raw).forEach((id, value) -> {
            Field column = columns.find(
                    String.valueOf(metadata.schema().findColumnName(id)).toLowerCase(Locale.ROOT));
            if (column != null) {
                constants.put(column.name(), DataFileWriter.javaValue(value, column.type()));
            }
        });
        return new Unplaced(allIds.get(), constants);
    }

    @Override
    public long countRows(Collection<DataFile> counted) throws IOException {
        long rows = DataFile.rows(counted);
        for (DataFile file : files.deleteFiles().isEmpty() ? List.<DataFile>of() : counted) {
            List<DeleteFile> lists = deleteFiles(file).stream()
                    .filter(deletes -> !isEquality(deletes) && deletes.format() == FileFormat.PARQUET)
                    .toList();
            // A file's one list of its own has each row once.
            rows -= lists.size() == 1 && ownDeleteFiles(file).contains(lists.get(0))
                    ? lists.get(0).recordCount()
                    : listedIn(lists, file).cardinality();
        }
        return rows;
    }

    /** Bounds are read from the manifests anew, since keeping those of every file would take much memory. */
    @Override
    public List<DataFile> matching(List<DataFile> candidates, List<ValueRange> ranges) throws IOException {
        if (ranges.isEmpty() || candidates.isEmpty()) {
            return candidates;
        }
        Expression filter = ranges.stream().map(this::expression).reduce(Expressions.alwaysTrue(), Expressions::and);
        Set<String> matches = StoreIO.checked(() -> {
            Set<String> paths = new HashSet<>();
            for (ManifestFile manifest : metadata.currentSnapshot().dataManifests(io)) {
                try (ManifestReader<org.apache.iceberg.DataFile> reader =
                        ManifestFiles.read(manifest, io, metadata.specsById())) {
                    reader.filterRows(filter).forEach(file -> paths.add(file.location()));
                }
            }
            return paths;
        });
        return candidates.stream()
                .filter(file -> matches.contains(files.raw(file.name()).location()))
                .toList();
    }

    private Expression expression(ValueRange range) {
        String name = metadata.schema()
                .findColumnName(ids.field(range.column().name()).id());
        Object low = literal(range.low(), range.column().type());
        Object high = literal(range.high(), range.column().type());
        return Expressions.and(
                low == null ? Expressions.alwaysTrue() : Expressions.greaterThanOrEqual(name, low),
                high == null ? Expressions.alwaysTrue() : Expressions.lessThanOrEqual(name, high));
    }

    /** No value lies between a limit and its rounding. Null for one that is too large for Iceberg's transforms. */
    private static @Nullable Object literal(@Nullable Object limit, DataType type) {
        if (!(limit instanceof BigDecimal number)) {
            return limit;
        }
        if (type instanceof DecimalType decimal) {
            return number.setScale(decimal.scale(), RoundingMode.DOWN);
        }
        BigInteger whole = number.toBigInteger();
        long value = whole.longValue();
        boolean fits = type == Primitive.DATE
                ? Fit.day(value)
                : type == Primitive.TIMESTAMP ? Fit.micros(value) : Fit.integer(value, Fit.max(type));
        return fits && whole.bitLength() < Long.SIZE ? value : null;
    }

    @Override
    public boolean takesDeletes() {
        return true;
    }

    /** Those that may apply to the file. */
    List<DeleteFile> deleteFiles(DataFile file) {
        org.apache.iceberg.DataFile raw = files.raw(file.name());
        return Stream.concat(ownDeleteFiles(file).stream(), sharedDeleteFiles(raw))
                .filter(deletes ->
                        deletes.dataSequenceNumber() >= raw.dataSequenceNumber() + (isEquality(deletes) ? 1 : 0))
                .toList();
    }

    /** Those that apply to no other file. */
    List<DeleteFile> ownDeleteFiles(DataFile file) {
        return byDataFile.getOrDefault(raw(file).location(), List.of());
    }

    private Stream<DeleteFile> sharedDeleteFiles(org.apache.iceberg.DataFile raw) {
        return Stream.concat(
                requireNonNullElse(byPartition.get(raw.specId(), raw.partition()), List.<DeleteFile>of()).stream(),
                global.stream());
    }

    org.apache.iceberg.DataFile raw(DataFile file) {
        return files.raw(file.name());
    }

    boolean has(DataFile file) {
        return files.has(file.name());
    }

    PartitionSpec spec() {
        return metadata.spec();
    }

    @Override
    public long deletesFor(DataFile file) {
        return files.deleteFiles().isEmpty()
                ? 0
                : deleteFiles(file).stream().mapToLong(DeleteFile::recordCount).sum();
    }

    @Override
    public boolean holdsDroppedColumn(DataFile file) throws IOException {
        Map<Integer, String> dropped = new HashMap<>();
        metadata.schemas()
                .forEach(schema ->
                        TypeUtil.indexById(schema.asStruct()).forEach((id, field) -> dropped.put(id, field.name())));
        dropped.keySet().removeIf(id -> metadata.schema().findField(id) != null);
        if (dropped.isEmpty()) {
            return false;
        }
        try (ParquetFile footer = store.footer(file.name())) {
            return footer.footer().schema.stream()
                    .anyMatch(column -> column.isSetField_id()
                            ? dropped.containsKey(column.field_id)
                            : dropped.containsValue(column.name));
        }
    }

    @Override
    public BitSet deletedRows(DataFile file) throws IOException {
        return deletesFor(file) == 0 ? new BitSet() : findDeletedRows(file);
    }

    private synchronized BitSet findDeletedRows(DataFile file) throws IOException {
        BitSet rows = deleted.get(file.name());
        if (rows != null) {
            return rows;
        }
        List<DeleteFile> all = deleteFiles(file);
        rows = listedIn(all.stream().filter(deletes -> !isEquality(deletes)).toList(), file);
        org.apache.iceberg.DataFile raw = raw(file);
        Set<Set<Integer>> keys = new HashSet<>();
        all.stream()
                .filter(IcebergIndex::isEquality)
                .forEach(deletes -> keys.add(Set.copyOf(deletes.equalityFieldIds())));
        for (Set<Integer> key : keys) {
            try (ParquetFile data = open(raw)) {
                equalitiesFor(raw, key).mark(data, raw.dataSequenceNumber(), identityValues(raw), rows);
            }
        }

        deleted.put(file.name(), rows);
        return rows;
    }

    private synchronized BitSet listedIn(List<DeleteFile> lists, DataFile file) throws IOException {
        BitSet rows = new BitSet();
        for (DeleteFile list : lists) {
            positionsIn(list)
                    .getOrDefault(raw(file).location(), new RoaringBitmap())
                    .forEach((IntConsumer) rows::set);
        }
        return rows.get(0, (int) Math.min(Integer.MAX_VALUE, file.rows()));
    }

    private Map<String, RoaringBitmap> positionsIn(DeleteFile deletes) throws IOException {
        Map<String, RoaringBitmap> rows = positions.get(deletes.location());
        if (rows == null) {
            try (ParquetFile file = open(deletes)) {
                rows = PositionDeletes.read(file);
            }
            positions.put(deletes.location(), rows);
        }
        return rows;
    }

    /** The files of a partition share them, whatever their age. */
    private EqualityDeletes equalitiesFor(org.apache.iceberg.DataFile raw, Set<Integer> key) throws IOException {
        List<DeleteFile> all = sharedDeleteFiles(raw)
                .filter(file -> isEquality(file) && key.equals(Set.copyOf(file.equalityFieldIds())))
                .toList();
        List<String> paths = all.stream().map(DeleteFile::location).toList();
        EqualityDeletes known = equalities.get(paths);
        if (known == null) {
            known = new EqualityDeletes(metadata, key);
            for (DeleteFile deletes : all) {
                try (ParquetFile file = open(deletes)) {
                    known.add(file, deletes.dataSequenceNumber());
                }
            }
            equalities.put(paths, known);
        }
        return known;
    }

    private Map<Integer, ?> identityValues(org.apache.iceberg.DataFile raw) {
        Map<Integer, @Nullable Object> values = new HashMap<>();
        List<PartitionField> fields = metadata.spec(raw.specId()).fields();
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).transform().isIdentity()) {
                values.put(fields.get(i).sourceId(), raw.partition().get(i, Object.class));
            }
        }
        return values;
    }

    private ParquetFile open(ContentFile<?> file) throws IOException {
        String path = Stores.normalize(file.location());
        return ParquetFile.open(store.open(path), path);
    }

    private static boolean isEquality(DeleteFile file) {
        return file.content() == FileContent.EQUALITY_DELETES;
    }
}
