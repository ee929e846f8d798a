package dev.weir.table.ledger;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The whole table at one ledger version. Immutable. A large table's lists of files are read when first asked for, so
 * any method may throw {@link UncheckedIOException}.
 */
public final class Snapshot {
    static final Snapshot EMPTY =
            new Snapshot(Head.EMPTY, Collections.nCopies(CheckpointShard.COUNT, CheckpointShard.EMPTY));

    private final Head head;
    private final List<CheckpointShard> shards;

    Snapshot(Head head, List<CheckpointShard> shards) {
        this.head = head;
        this.shards = shards;
    }

    public static Snapshot of(Head head, List<Partition> partitions) {
        return EMPTY.with(head, partitions);
    }

    /** One that has these files, and knows nothing else of their partitions. */
    public static Snapshot ofFiles(Head head, List<DataFile> files) {
        Append append = new Append(head.layout(), files);
        Snapshot played = of(head, List.of())
                .after(List.of(new Entry(
                        LedgerJson.FORMAT, head.table(), head.version() + 1, "", head.timeMillis(), append, null)));
        return new Snapshot(head, played.shards);
    }

    /** @param entries those that follow this version */
    public Snapshot after(List<Entry> entries) {
        SnapshotBuilder builder = new SnapshotBuilder(this);
        entries.forEach(builder::apply);
        return builder.build();
    }

    public Head head() {
        return head;
    }

    public long version() {
        return head.version();
    }

    /** A partition that never existed is empty and dropped. */
    public Partition partition(String path) {
        Partition partition =
                shards.get(CheckpointShard.indexOf(path)).partitions().get(path);
        return partition == null ? Partition.absent(path) : partition;
    }

    /** Those that exist, by path. */
    public List<Partition> partitions() {
        return changedSince(0).stream()
                .filter(partition -> !partition.dropped())
                .toList();
    }

    /** Those touched after a version, dropped ones too, by path. */
    public List<Partition> changedSince(long version) {
        List<CheckpointShard> changed =
                shards.stream().filter(shard -> shard.changedAt() > version).toList();
        List<CheckpointShard> unread =
                changed.stream().filter(shard -> !shard.isLoaded()).toList();
        CheckpointShard.inParallel(unread, CheckpointShard::partitions);
        return changed.stream()
                .flatMap(shard -> shard.partitions().values().stream())
                .filter(partition -> partition.changedAt() > version)
                .sorted(Comparator.comparing(Partition::path))
                .toList();
    }

    /** {@link Partition#knownOriginals}, for files of any partition. For one thread. */
    public Predicate<DataFile> knownOriginals() {
        Map<String, Predicate<DataFile>> known = new HashMap<>();
        return file -> known.computeIfAbsent(
                        file.partition(), path -> partition(path).knownOriginals())
                .test(file);
    }

    public Stream<DataFile> files() {
        return changedSince(0).stream().flatMap(partition -> partition.files().values().stream());
    }

    List<CheckpointShard> shards() {
        return shards;
    }

    boolean isLoaded() {
        return shards.stream().allMatch(CheckpointShard::isLoaded);
    }

    Snapshot without(Collection<String> paths) {
        List<CheckpointShard> result = new ArrayList<>(shards);
        paths.stream().collect(Collectors.groupingBy(CheckpointShard::indexOf)).forEach((index, gone) -> {
            Map<String, Partition> rest = new HashMap<>(shards.get(index).partitions());
            gone.forEach(rest::remove);
            result.set(index, new CheckpointShard(rest, version()));
        });
        return new Snapshot(head, result);
    }

    Snapshot with(Head next, List<Partition> changed) {
        Map<Integer, Map<String, Partition>> copies = new HashMap<>();
        for (Partition partition : changed) {
            copies.computeIfAbsent(
                            CheckpointShard.indexOf(partition.path()),
                            index -> new HashMap<>(shards.get(index).partitions()))
                    .put(partition.path(), partition);
        }
        List<CheckpointShard> result = new ArrayList<>(shards);
        copies.forEach((index, partitions) -> result.set(index, new CheckpointShard(partitions, 0)));
        return new Snapshot(next, result);
    }
}
