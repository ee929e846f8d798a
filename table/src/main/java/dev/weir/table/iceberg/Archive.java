package dev.weir.table.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.table.HiveTable;
import dev.weir.table.Shelf;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/**
 * Copies of a table's metadata, each made just before snapshots left it while an edit could be undone. So the metadata
 * itself stays small, and the {@link Trash} holds those snapshots' files back.
 */
record Archive(HiveTable ledger) {
    private static final String SUFFIX = ".snapshots";

    /** @param head the one that says whether there is such an edit */
    void save(IcebergVersion version, Head head) throws IOException {
        Shelf shelf = Shelf.current(ledger, head);
        if (shelf != null) {
            ledger.store()
                    .put(
                            shelf.path(version.head.version() + SUFFIX),
                            TableMetadataParser.toJson(version.metadata).getBytes(UTF_8));
        }
    }

    /** Newest first. */
    List<TableMetadata> read() throws IOException {
        List<TableMetadata> copies = new ArrayList<>();
        for (String path : paths().descendingMap().values()) {
            byte[] json = ledger.store().read(path);
            if (json != null) {
                copies.add(TableMetadataParser.fromJson(new String(json, UTF_8)));
            }
        }
        return copies;
    }

    /** That of the newest copy, or 0. */
    long lastVersion() throws IOException {
        NavigableMap<Long, String> paths = paths();
        return paths.isEmpty() ? 0 : paths.lastKey();
    }

    private NavigableMap<Long, String> paths() throws IOException {
        NavigableMap<Long, String> byVersion = new TreeMap<>();
        for (Shelf shelf : Shelf.all(ledger)) {
            for (String name :
                    ledger.remembers(shelf.editMillis()) ? shelf.names(ledger.store(), SUFFIX) : List.<String>of()) {
                byVersion.put(Long.parseLong(name), shelf.path(name + SUFFIX));
            }
        }
        return byVersion;
    }
}
