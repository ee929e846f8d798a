package dev.weir.table.iceberg;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Text;
import dev.weir.table.HiveTable;
import dev.weir.table.Layout;
import dev.weir.table.directory.HistoryExpiry;
import dev.weir.table.directory.Unowned;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Fence;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Trim;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;

/** A purge's part in an Iceberg table: whatever its present rows do not need goes to the {@link Trash}. */
record IcebergPurge(IcebergTable table, HiveTable ledger, Trash trash) {
    /** Returns what it had to leave, in words. */
    List<String> letGo() throws IOException {
        Head fenced =
                table.commit(new Fence(table.head().version() + 1), null, false, Map.of(), this::dropSpentDeletes);
        Head purged = expireAll();
        HistoryExpiry.run(table);
        table.deleteSpentDeadLetters(purged);

        Layout layout = ledger.layout();
        List<String> unused = new ArrayList<>();
        for (String directory : List.of(table.location(), layout.staging(), layout.sides())) {
            unused.addAll(table.store().walk(directory).keySet());
        }
        IcebergVersion now = table.latest();
        TableMetadata latest = now.metadata;
        Set<String> needed = filesOf(latest);
        needed.addAll(trash.empty());
        unused.removeIf(needed::contains);
        Map<Boolean, List<String>> own = unused.stream()
                .collect(Collectors.partitioningBy(path -> Maintenance.isNamedBy(fenced, IcebergFiles.baseName(path))));
        trash.add(requireNonNull(own.get(true)).stream()
                .filter(path -> Maintenance.seenBy(path) < fenced.fence())
                .toList());

        List<String> left = new ArrayList<>(Unowned.describe(requireNonNull(own.get(false)).stream()
                .filter(path -> !path.matches(".*/metadata/([^/]*\\.metadata\\.json[^/]*|version-hint\\.text)"))
                .toList()));
        long kept = latest.snapshots().stream()
                .filter(snapshot -> now.state.versionAt(snapshot.sequenceNumber()) < purged.version())
                .count();
        if (kept > 0) {
            left.add(Text.count(kept, "earlier snapshot") + " that a tag, a branch or gc.enabled=false keeps;"
                    + " remove that with another engine, and purge again");
        }
        return left;
    }

    private Head expireAll() throws IOException {
        Head head = table.head();
        table.publish(head);
        try {
            return table.commit(new Trim(head.version(), List.of()), null, false, Map.of(), (base, attempt) -> {
                if (!Objects.equals(base.head.edited(), head.edited())) {
                    // Its history would hold back all that expires here.
                    throw new CommitRefusedException("the table was edited meanwhile");
                }
                dropDeletedEntries(base.metadata, attempt);
                expire(base.metadata, attempt);
            });
        } catch (CommitRefusedException e) {
            if (!table.head().exists()) {
                throw e;
            }
            return expireAll();
        }
    }

    /** An equality delete has the key of its row, and stays when the files that it applied to have gone. */
    private void dropSpentDeletes(IcebergVersion base, Attempt attempt) throws IOException {
        IcebergIndex index = table.index(base);
        Set<String> applied = base.snapshot()
                .files()
                .flatMap(file -> index.deleteFiles(file).stream())
                .map(DeleteFile::location)
                .collect(Collectors.toSet());
        List<DeleteFile> spent = base.files().deleteFiles().stream()
                .filter(file -> !applied.contains(file.location()))
                .toList();
        if (spent.isEmpty()) {
            attempt.append(List.of());
            return;
        }
        RewriteFiles rewrite = attempt.table.newRewrite();
        spent.forEach(rewrite::deleteFile);
        attempt.finish(rewrite);
    }

    /** A manifest goes on listing a file that was removed, with its partition and the bounds of its values. */
    private void dropDeletedEntries(TableMetadata base, Attempt attempt) throws IOException {
        FileIO io = table.io();
        RewriteManifests rewrite = attempt.table.rewriteManifests();
        for (ManifestFile manifest : base.currentSnapshot().allManifests(io)) {
            if (!manifest.hasDeletedFiles()) {
                continue;
            }
            rewrite.deleteManifest(manifest);
            if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
                PartitionSpec spec = base.spec(manifest.partitionSpecId());
                org.apache.iceberg.io.OutputFile out = io.newOutputFile(
                        attempt.metadataFileLocation(table.environment().uniqueId() + "-m0.avro"));
                rewrite.addManifest(
                        manifest.content() == ManifestContent.DATA
                                ? copyLive(
                                        manifest,
                                        ManifestFiles.read(manifest, io, base.specsById()),
                                        ManifestFiles.write(base.formatVersion(), spec, out, null))
                                : copyLive(
                                        manifest,
                                        ManifestFiles.readDeleteManifest(manifest, io, base.specsById()),
                                        ManifestFiles.writeDeleteManifest(base.formatVersion(), spec, out, null)));
            }
        }
        attempt.finish(rewrite);
    }

    private static <F extends ContentFile<F>> ManifestFile copyLive(
            ManifestFile manifest, ManifestReader<F> in, ManifestWriter<F> out) throws IOException {
        try (in;
                out) {
            in.forEach(file ->
                    out.existing(file, manifest.snapshotId(), file.dataSequenceNumber(), file.fileSequenceNumber()));
        }
        return out.toManifestFile();
    }

    private void expire(TableMetadata base, Attempt attempt) throws IOException {
        if (base.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
            attempt.table
                    .expireSnapshots()
                    .expireOlderThan(Long.MAX_VALUE)
                    .retainLast(1)
                    .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
                    .commit();
            Set<String> spent = filesOf(base);
            spent.removeAll(filesOf(attempt.current()));
            attempt.expired.addAll(spent);
        }
    }

    private Set<String> filesOf(TableMetadata metadata) throws IOException {
        Set<String> paths = Maintenance.reachable(metadata, table.io());
        metadata.statisticsFiles().forEach(file -> paths.add(Stores.normalize(file.path())));
        metadata.partitionStatisticsFiles().forEach(file -> paths.add(Stores.normalize(file.path())));
        return paths;
    }
}
