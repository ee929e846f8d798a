package dev.weir.table.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.table.HiveTable;
import dev.weir.table.Shelf;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Head;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Files that the table no longer needs, each kept for as long as a query may still be reading it. */
record Trash(HiveTable ledger, Stores stores) {
    static final Duration GRACE = Duration.ofHours(1);

    /** They are deleted in this order. */
    void add(Collection<String> paths) throws IOException {
        add(paths, null);
    }

    /** Those of an edited table wait until its history has expired. */
    void addRetired(Collection<String> paths, Head head) throws IOException {
        add(paths, Shelf.current(ledger, head));
    }

    /** Those that wait for that. */
    Set<String> held() throws IOException {
        Set<String> paths = new HashSet<>();
        for (Shelf shelf : Shelf.all(ledger)) {
            paths.addAll(shelf.held(ledger.store()));
        }
        return paths;
    }

    private void add(Collection<String> paths, @Nullable Shelf shelf) throws IOException {
        if (!paths.isEmpty()) {
            Environment environment = ledger.environment();
            String name = environment.clock().millis() + "-" + environment.uniqueId();
            String lines = paths.stream().map(Stores::normalize).collect(Collectors.joining("\n"));
            ledger.store()
                    .put(
                            shelf == null ? directory() + "/" + name : shelf.path(name + Shelf.TRASH),
                            lines.getBytes(UTF_8));
        }
    }

    /** Deletes those whose time has come, and returns the others. */
    Set<String> empty() throws IOException {
        return empty(GRACE);
    }

    Set<String> empty(Duration grace) throws IOException {
        Set<String> waiting = new HashSet<>();
        for (FileInfo list : ledger.store().list(directory())) {
            byte[] content =
                    list.name().matches("\\d+-\\w+") ? ledger.store().read(directory() + "/" + list.name()) : null;
            if (content == null) {
                continue;
            }
            List<String> paths = new String(content, UTF_8).lines().toList();
            if (Long.parseLong(list.name().substring(0, list.name().indexOf('-'))) + grace.toMillis()
                    > ledger.environment().clock().millis()) {
                waiting.addAll(paths);
                continue;
            }
            for (String path : paths) {
                stores.at(path).delete(path);
            }
            for (String parent : paths.stream()
                    .map(path -> path.substring(0, path.lastIndexOf('/')))
                    .distinct()
                    .toList()) {
                if (!ledger.lastSeen().isIceberg()) {
                    stores.at(parent).deleteIfEmpty(parent);
                }
            }
            ledger.store().delete(directory() + "/" + list.name());
        }
        return waiting;
    }

    /** Leaves the files to someone else, and with them the history that needs them. */
    void forget() throws IOException {
        List<String> holders = new ArrayList<>(List.of(directory()));
        Shelf.all(ledger).forEach(shelf -> holders.add(shelf.path()));
        for (String holder : holders) {
            for (FileInfo list : ledger.store().list(holder)) {
                ledger.store().delete(holder + "/" + list.name());
            }
        }
    }

    private String directory() {
        return ledger.layout().trash();
    }
}
