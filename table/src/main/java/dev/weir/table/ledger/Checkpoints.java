package dev.weir.table.ledger;

import dev.weir.base.Failures;
import dev.weir.base.WeirException;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Saved states that spare a reader the entries before them. They only repeat what the baseline and the entries say, so any one is as
 * right as another, the last writer may win, and a lost one costs only time.
 */
final class Checkpoints {
    /** How long a shard's file stays after a newer one was written. */
    static final long REPLACED_SHARD_MILLIS = 1_200_000;

    private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);
    /** A shard with up to this many files and partitions has no file of its own, so a small table has just one. */
    private static final int INLINE_ITEMS = 64;

    private static final Pattern SHARD_NAME = Pattern.compile("(\\d{1,3})-(\\d{1,18})\\.json");

    /** A burst of commits over many partitions would otherwise leave many copies of the large shards. */
    private static final long BURST_MILLIS = 30_000;

    private static final int BURST_COMMITS = 1_000;

    interface Replay {
        /** Or to the baseline, if that is later. */
        Snapshot to(long version) throws IOException;
    }

    private record OfHead(int format, Head head) {}

    /** @param shards by index, the last commit of each shard that has a file of its own */
    private record OfFiles(int format, Head head, List<Partition> partitions, Map<Integer, Long> shards) {}

    private record OfShard(int format, List<Partition> partitions) {}

    private final Store store;
    private final String directory;
    private final String headPath;
    private final String filesPath;
    private final String shardDirectory;
    private final Clock clock;
    private final Replay replay;
    /** By index, the version of the shard that is known to be in the store. */
    private final Map<Integer, Long> stored = new ConcurrentHashMap<>();

    private @Nullable Snapshot replayed;
    private long replayedFor;
    private volatile long prunedMillis;
    private volatile long shardsWrittenMillis;

    Checkpoints(Store store, String directory, Clock clock, Replay replay) {
        this.store = store;
        this.directory = directory;
        this.headPath = directory + "/checkpoint-head.json";
        this.filesPath = directory + "/checkpoint-files.json";
        this.shardDirectory = directory + "/checkpoint-shards";
        this.clock = clock;
        this.replay = replay;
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
        Head head = saved.head();
        List<CheckpointShard> shards = new ArrayList<>(Snapshot.EMPTY.shards());
        saved.shards()
                .forEach((index, changedAt) -> shards.set(
                        index, new CheckpointShard(changedAt, () -> loadShard(index, changedAt, head.version()))));
        stored.putAll(saved.shards());
        return new Snapshot(head, shards).with(head, saved.partitions());
    }

    void save(Head head) {
        try {
            store.put(headPath, LedgerJson.write(new OfHead(formatOf(head), head)));
        } catch (IOException e) {
            // The commit before it stands.
            LOG.debug("could not write {}", headPath, e);
        }
    }

    private static int formatOf(Head head) {
        return head.trimsFrom() == 0 ? LedgerJson.FORMAT : LedgerJson.NEWEST_FORMAT;
    }

    /** @param commits since the last checkpoint of the files */
    boolean isDue(long commits) {
        return commits
                >= (clock.millis() - shardsWrittenMillis < BURST_MILLIS ? BURST_COMMITS : Ledger.CHECKPOINT_INTERVAL);
    }

    void save(Snapshot snapshot) {
        try {
            write(snapshot);
        } catch (IOException | UncheckedIOException e) {
            // A reader may have no right to write.
            LOG.debug("could not write {}", filesPath, e);
        }
    }

    /** Leaves nothing of any earlier state. */
    void replaceAll(Snapshot snapshot) throws IOException {
        store.put(headPath, LedgerJson.write(new OfHead(formatOf(snapshot.head()), snapshot.head())));
        Map<Integer, Long> apart = Failures.checked(() -> write(snapshot));
        for (FileInfo file : store.list(shardDirectory)) {
            Matcher name = SHARD_NAME.matcher(file.name());
            if (name.matches()
                    && Long.parseLong(name.group(2)) <= snapshot.version()
                    && Long.parseLong(name.group(2)) != apart.getOrDefault(Integer.valueOf(name.group(1)), -1L)) {
                store.delete(shardDirectory + "/" + file.name());
            }
        }
    }

    /** Returns the shards that have a file of their own. */
    private Map<Integer, Long> write(Snapshot snapshot) throws IOException {
        List<Partition> inline = new ArrayList<>();
        Map<Integer, Long> apart = new TreeMap<>();
        List<Integer> writes = new ArrayList<>();
        for (int index = 0; index < CheckpointShard.COUNT; index++) {
            CheckpointShard shard = snapshot.shards().get(index);
            if (stored.getOrDefault(index, -1L) == shard.changedAt()) {
                apart.put(index, shard.changedAt());
            } else if (shard.partitions().values().stream()
                            .mapToLong(partition -> 1L + partition.files().size())
                            .sum()
                    <= INLINE_ITEMS) {
                inline.addAll(saved(shard));
            } else {
                apart.put(index, shard.changedAt());
                writes.add(index);
            }
        }
        CheckpointShard.inParallel(writes, index -> {
            CheckpointShard shard = snapshot.shards().get(index);
            saveShard(index, shard.changedAt(), shard);
        });
        store.put(filesPath, LedgerJson.write(new OfFiles(formatOf(snapshot.head()), snapshot.head(), inline, apart)));
        if (!writes.isEmpty()) {
            shardsWrittenMillis = clock.millis();
            pruneIfDue();
        }
        return apart;
    }

    private List<Partition> loadShard(int index, long changedAt, long version) throws IOException {
        OfShard saved = load(shardPath(index, changedAt), OfShard.class);
        if (saved != null) {
            return saved.partitions();
        }
        Snapshot state = replayedTo(version);
        CheckpointShard shard = state.shards().get(index);
        if (shard.partitions().values().stream().anyMatch(partition -> partition.changedAt() > version)) {
            throw new TrimmedException(directory, state.version());
        }
        try {
            saveShard(index, changedAt, shard);
        } catch (IOException e) {
            LOG.debug("could not mend shard {}", index, e);
        }
        return List.copyOf(shard.partitions().values());
    }

    private synchronized Snapshot replayedTo(long version) throws IOException {
        if (replayed == null || replayedFor != version) {
            LOG.warn("a file in {} is gone or damaged, so the ledger is read from its start", shardDirectory);
            replayed = replay.to(version);
            replayedFor = version;
        }
        return replayed;
    }

    private void saveShard(int index, long changedAt, CheckpointShard shard) throws IOException {
        store.put(shardPath(index, changedAt), LedgerJson.write(new OfShard(LedgerJson.FORMAT, saved(shard))));
        stored.put(index, changedAt);
    }

    void pruneIfDue() throws IOException {
        if (clock.millis() - prunedMillis <= REPLACED_SHARD_MILLIS) {
            return;
        }
        prunedMillis = clock.millis();
        Map<String, NavigableMap<Long, FileInfo>> byIndex = new HashMap<>();
        for (FileInfo file : store.list(shardDirectory)) {
            Matcher name = SHARD_NAME.matcher(file.name());
            if (name.matches()) {
                byIndex.computeIfAbsent(name.group(1), first -> new TreeMap<>())
                        .put(Long.parseLong(name.group(2)), file);
            }
        }
        for (NavigableMap<Long, FileInfo> versions : byIndex.values()) {
            boolean replaced = false;
            for (FileInfo file : versions.descendingMap().values()) {
                if (replaced) {
                    store.delete(shardDirectory + "/" + file.name());
                }
                replaced |= clock.millis() - file.modifiedMillis() > REPLACED_SHARD_MILLIS;
            }
        }
    }

    private String shardPath(int index, long changedAt) {
        return shardDirectory + "/" + index + "-" + changedAt + ".json";
    }

    private static List<Partition> saved(CheckpointShard shard) {
        return List.copyOf(new TreeMap<>(shard.partitions()).values());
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
}
