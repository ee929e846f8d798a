package dev.weir.table.ledger;

import dev.weir.columnar.WeirException;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Saved states that spare a reader the entries before them. They only repeat what the entries say, so any one is as
 * right as another, the last writer may win, and a lost one costs only time.
 */
final class Checkpoints {
    private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

    private record OfHead(int format, Head head) {}

    private record OfFiles(int format, Head head, List<Partition> partitions) {}

    private final Store store;
    private final String headPath;
    private final String filesPath;

    Checkpoints(Store store, String directory) {
        this.store = store;
        this.headPath = directory + "/checkpoint-head.json";
        this.filesPath = directory + "/checkpoint-files.json";
    }

    Head loadHead() throws IOException {
        OfHead saved = load(headPath, OfHead.class);
        return saved == null ? Head.EMPTY : saved.head();
    }

    Snapshot loadSnapshot() throws IOException {
        OfFiles saved = load(filesPath, OfFiles.class);
        if (saved == null) {
            return Snapshot.EMPTY;
        }
        SortedMap<String, Partition> partitions = new TreeMap<>();
        saved.partitions().forEach(partition -> partitions.put(partition.path(), partition));
        return new Snapshot(saved.head(), partitions);
    }

    void save(Head head) {
        save(headPath, new OfHead(LedgerJson.FORMAT, head));
    }

    void save(Snapshot snapshot) {
        save(filesPath, new OfFiles(LedgerJson.FORMAT, snapshot.head(), List.copyOf(snapshot.all())));
    }

    private <T> @Nullable T load(String path, Class<T> type) throws IOException {
        byte[] bytes = store.read(path);
        try {
            return bytes == null ? null : LedgerJson.read(bytes, type, path);
        } catch (WeirException e) {
            LOG.warn("{} cannot be read, so the ledger is read from its start", path);
            return null;
        }
    }

    private void save(String path, Object state) {
        try {
            store.put(path, LedgerJson.write(state));
        } catch (IOException e) {
            // The commit before it stands, and a reader may have no right to write.
            LOG.debug("could not write {}", path, e);
        }
    }
}
