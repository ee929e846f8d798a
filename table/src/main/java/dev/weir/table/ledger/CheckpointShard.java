package dev.weir.table.ledger;

import dev.weir.base.Failures;
import dev.weir.base.Parallel;
import dev.weir.base.Task;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The partitions whose paths hash alike. A commit copies, and a checkpoint writes, only the shards that changed, so
 * neither grows with the table. Immutable, but read from the store on first use.
 */
final class CheckpointShard {
    static final int COUNT = 256;
    static final CheckpointShard EMPTY = new CheckpointShard(Map.of(), 0);

    private final long changedAt;
    private Task.@Nullable Call<List<Partition>> loader;
    private Map<String, Partition> partitions = Map.of();

    /** @param shrunkAt if a partition has been forgotten, a version that is without it; otherwise 0 */
    CheckpointShard(Map<String, Partition> partitions, long shrunkAt) {
        this.changedAt =
                partitions.values().stream().mapToLong(Partition::changedAt).reduce(shrunkAt, Math::max);
        this.partitions = partitions;
    }

    CheckpointShard(long changedAt, Task.Call<List<Partition>> loader) {
        this.changedAt = changedAt;
        this.loader = loader;
    }

    /** Part of the format of checkpoints. */
    static int indexOf(String path) {
        return Math.floorMod(path.hashCode(), COUNT);
    }

    /** Loads and saves are mostly waiting for the store, so several run at once. */
    static <T> void inParallel(List<T> shards, Parallel.Action<T> action) {
        try {
            Parallel.forEach(shards, 8, action);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The last commit that touched any of its partitions. With its index, this decides its content. */
    long changedAt() {
        return changedAt;
    }

    synchronized boolean isLoaded() {
        return loader == null;
    }

    /** @throws UncheckedIOException if the store fails */
    synchronized Map<String, Partition> partitions() {
        if (loader != null) {
            partitions = Failures.unchecked(loader).stream()
                    .collect(Collectors.toMap(Partition::path, partition -> partition));
            loader = null;
        }
        return partitions;
    }
}
