package dev.weir.table.iceberg;

import static java.util.Objects.requireNonNull;

import dev.weir.base.WeirException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Partition;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.StructProjection;
import org.jspecify.annotations.Nullable;

/** The files of one snapshot, as its manifests list them. */
final class IcebergFiles {
    /** The summary's word for a commit that changed what was there, which Iceberg may call an append. */
    static final String OPERATION = "weir.operation";

    private final Map<String, List<org.apache.iceberg.DataFile>> manifests = new HashMap<>();
    private final Map<String, org.apache.iceberg.DataFile> byName = new HashMap<>();
    private final List<DeleteFile> deleteFiles = new ArrayList<>();
    private final List<Partition> partitions = new ArrayList<>();
    private @Nullable String unreadable;

    /** @param earlier its manifests need not be read again */
    IcebergFiles(TableMetadata metadata, IcebergState state, FileIO io, @Nullable IcebergFiles earlier)
            throws IOException {
        org.apache.iceberg.Snapshot snapshot = metadata.currentSnapshot();
        if (snapshot == null) {
            return;
        }
        List<org.apache.iceberg.DataFile> all = new ArrayList<>();
        for (ManifestFile manifest : snapshot.dataManifests(io)) {
            List<org.apache.iceberg.DataFile> files = earlier == null ? null : earlier.manifests.get(manifest.path());
            if (files == null) {
                files = read(ManifestFiles.read(manifest, io, metadata.specsById()));
            }
            manifests.put(manifest.path(), files);
            all.addAll(files);
        }
        for (ManifestFile manifest : snapshot.deleteManifests(io)) {
            deleteFiles.addAll(read(ManifestFiles.readDeleteManifest(manifest, io, metadata.specsById())));
        }
        deleteFiles.stream()
                .filter(file -> file.format() != FileFormat.PARQUET)
                .forEach(file -> unreadable = "it has " + file.format() + " delete files");
        arrange(all, metadata, state);
    }

    /** Only these, and no deletes. */
    IcebergFiles(TableMetadata metadata, IcebergState state, Iterable<org.apache.iceberg.DataFile> some) {
        List<org.apache.iceberg.DataFile> all = new ArrayList<>();
        some.forEach(file -> all.add(file.copyWithoutStats()));
        arrange(all, metadata, state);
    }

    private void arrange(List<org.apache.iceberg.DataFile> all, TableMetadata metadata, IcebergState state) {
        all.sort(Comparator.comparing(org.apache.iceberg.DataFile::fileSequenceNumber));
        Map<Long, org.apache.iceberg.Snapshot> commits = new HashMap<>();
        metadata.snapshots().forEach(commit -> commits.put(commit.sequenceNumber(), commit));
        all.stream()
                .collect(Collectors.groupingBy(file -> pathOf(file, metadata)))
                .forEach((path, files) -> partitions.add(partition(path, files, metadata, state, commits)));
    }

    private static <F extends ContentFile<F>> List<F> read(ManifestReader<F> manifest) throws IOException {
        List<F> files = new ArrayList<>();
        try (manifest) {
            manifest.forEach(file -> files.add(file.copy(file.content() == FileContent.POSITION_DELETES)));
        }
        return files;
    }

    private String pathOf(org.apache.iceberg.DataFile file, TableMetadata metadata) {
        try {
            if (file.format() != FileFormat.PARQUET) {
                throw new WeirException("it has " + file.format() + " files");
            }
            if (file.specId() != metadata.defaultSpecId()) {
                return PartitionPath.unplaced(metadata.spec().fields().stream()
                        .map(field -> field.name().toLowerCase(Locale.ROOT))
                        .toList());
            }
            return PartitionValues.path(metadata.spec(), file.partition());
        } catch (WeirException e) {
            unreadable = e.getMessage();
            return PartitionValues.path(
                    metadata.spec(), GenericRecord.create(metadata.spec().partitionType()));
        }
    }

    private Partition partition(
            String path,
            List<org.apache.iceberg.DataFile> listed,
            TableMetadata metadata,
            IcebergState state,
            Map<Long, org.apache.iceberg.Snapshot> commits) {
        Map<String, DataFile> files = new LinkedHashMap<>();
        long changedAt = 0;
        long rewrittenAt = 0;
        long appendedAt = 0;
        long appendedMillis = 0;
        for (org.apache.iceberg.DataFile file : listed) {
            String name = Stores.normalize(file.location());
            // One under an earlier spec may lack columns that Weir's now have.
            boolean own = file.specId() == metadata.defaultSpecId() && FileNames.isOwn(state.head(), baseName(name));
            byName.put(name, file);
            String order = own ? sortedBy(file, metadata) : null;
            DataFile.Foreign foreign = own ? null : new DataFile.Foreign(baseName(name), "");
            files.put(name, new DataFile(path, name, file.fileSizeInBytes(), file.recordCount(), null, order, foreign));
            changedAt = Math.max(1, state.versionAt(file.fileSequenceNumber()));
            org.apache.iceberg.Snapshot commit = commits.get(file.fileSequenceNumber());
            if (commit != null
                    && (commit.summary().containsKey(OPERATION) || !DataOperations.APPEND.equals(commit.operation()))) {
                rewrittenAt = changedAt;
            } else {
                appendedAt = changedAt;
                appendedMillis = commit == null ? 0 : commit.timestampMillis();
            }
        }
        return new Partition(
                path,
                Collections.unmodifiableMap(files),
                List.of(),
                List.of(),
                List.of(),
                changedAt,
                rewrittenAt,
                appendedAt,
                appendedMillis,
                false,
                false);
    }

    private static @Nullable String sortedBy(org.apache.iceberg.DataFile file, TableMetadata metadata) {
        org.apache.iceberg.SortOrder order =
                file.sortOrderId() == null ? null : metadata.sortOrdersById().get(file.sortOrderId());
        return order == null || order.isUnsorted()
                ? null
                : order.fields().stream()
                        .map(field -> String.valueOf(metadata.schema().findColumnName(field.sourceId()))
                                .toLowerCase(Locale.ROOT))
                        .collect(Collectors.joining(","));
    }

    static String baseName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** A manifest's entry for a file that lies at this URI. */
    static org.apache.iceberg.DataFile describe(
            org.apache.iceberg.Table table, PartitionSpec spec, DataFile file, String uri, Metrics metrics) {
        DataFiles.Builder entry = DataFiles.builder(spec)
                .withPath(uri)
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(file.bytes())
                .withMetrics(metrics);
        if (spec.isPartitioned()) {
            entry.withPartition(StructProjection.create(table.spec().partitionType(), spec.partitionType())
                    .wrap(PartitionValues.tuple(table.spec(), file.partition())));
        }
        if (file.sortedBy() != null) {
            ReplaceSortOrder order = table.replaceSortOrder().caseSensitive(false);
            List.of(file.sortedBy().split(",")).forEach(column -> order.asc(column, NullOrder.NULLS_LAST));
            if (!order.apply().sameOrder(table.sortOrder())) {
                order.commit();
            }
            entry.withSortOrder(table.sortOrder());
        }
        return entry.build();
    }

    List<Partition> partitions() {
        return partitions;
    }

    org.apache.iceberg.DataFile raw(String name) {
        return requireNonNull(byName.get(name), name);
    }

    boolean has(String name) {
        return byName.containsKey(name);
    }

    List<DeleteFile> deleteFiles() {
        return deleteFiles;
    }

    /** Why Weir cannot read some of them, or null. */
    @Nullable
    String unreadable() {
        return unreadable;
    }
}
