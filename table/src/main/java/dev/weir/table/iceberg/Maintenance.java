package dev.weir.table.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.table.HiveTable;
import dev.weir.table.ledger.Fence;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** What an Iceberg table needs besides its commits: old snapshots expired, and what dead writers left cleaned up. */
record Maintenance(IcebergTable table, HiveTable ledger, Trash trash) {
    /** It lists the table's files, so it runs once in each grace period, whichever process finds it due. */
    void runIfDue() throws IOException {
        long now = table.environment().clock().millis();
        Set<String> trashed = trash.empty();
        table.publish(table.head());
        String mark = ledger.layout().work() + "/swept";
        byte[] last = table.store().read(mark);
        if (last != null && Long.parseLong(new String(last, UTF_8)) + Trash.GRACE.toMillis() > now) {
            return;
        }
        IcebergVersion version = table.latest();
        if (version.unsupported != null) {
            return;
        }
        table.deleteSpentDeadLetters(version.head);
        List<String> orphans = oldFiles(version, now - Trash.GRACE.toMillis());
        orphans.removeIf(trashed::contains);
        orphans.removeAll(trash.held());
        if (!orphans.isEmpty()) {
            orphans.removeAll(reachable(version.metadata, table.io()));
        }
        long floor = orphans.stream()
                        .mapToLong(Maintenance::seenBy)
                        .filter(seen -> seen <= version.head.version())
                        .max()
                        .orElse(-1)
                + 1;
        boolean expires = version.metadata.snapshots().stream()
                        .anyMatch(snapshot -> snapshot.timestampMillis() < Attempt.oldestKept(version.metadata, now))
                && version.metadata.snapshots().size() > 1;
        if (floor > 0 || expires) {
            // The fence comes first, since a writer that looks dead may only be slow.
            Head fenced = table.commit(new Fence(floor), true);
            table.publish(fenced);
            orphans.removeIf(path -> seenBy(path) >= fenced.fence());
            orphans.removeAll(reachable(table.latest().metadata, table.io()));
            // They may be those of expired snapshots, whose list was never written.
            trash.addRetired(orphans, fenced);
        }
        table.store().put(mark, Long.toString(now).getBytes(UTF_8));
    }

    /** Only those that Weir named. */
    private List<String> oldFiles(IcebergVersion version, long beforeMillis) throws IOException {
        List<String> paths = new ArrayList<>();
        // The files that a table starts with pass through a side directory, where a crash can leave their first copies.
        table.store().walk(ledger.layout().sides()).forEach((path, file) -> {
            if (isNamedBy(version.head, file.name()) && file.modifiedMillis() < beforeMillis) {
                paths.add(path);
            }
        });
        for (String directory : List.of(
                table.dataDirectory(),
                table.location() + "/metadata",
                ledger.layout().staging())) {
            for (FileInfo file : table.store().list(directory)) {
                if (isNamedBy(version.head, file.name()) && file.modifiedMillis() < beforeMillis) {
                    paths.add(directory + "/" + file.name());
                }
            }
        }
        return paths;
    }

    static boolean isNamedBy(Head head, String name) {
        return name.matches("weir-" + head.table() + "-\\d{1,18}-.*");
    }

    static long seenBy(String path) {
        return FileNames.seenBy(IcebergFiles.baseName(path));
    }

    /** Every data file, delete file, manifest and manifest list that some snapshot has. */
    static Set<String> reachable(TableMetadata metadata, FileIO io) throws IOException {
        return StoreIO.checked(() -> {
            Set<String> paths = new LinkedHashSet<>();
            for (org.apache.iceberg.Snapshot snapshot : metadata.snapshots()) {
                paths.add(Stores.normalize(snapshot.manifestListLocation()));
                for (ManifestFile manifest : snapshot.allManifests(io)) {
                    if (paths.add(Stores.normalize(manifest.path()))) {
                        try (ManifestReader<? extends ContentFile<?>> files = manifest.content() == ManifestContent.DATA
                                ? ManifestFiles.read(manifest, io, metadata.specsById())
                                : ManifestFiles.readDeleteManifest(manifest, io, metadata.specsById())) {
                            files.forEach(file -> paths.add(Stores.normalize(file.location())));
                        }
                    }
                }
            }
            return paths;
        });
    }
}
