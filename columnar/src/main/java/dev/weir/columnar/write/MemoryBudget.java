package dev.weir.columnar.write;

import dev.weir.base.Scratch;
import dev.weir.base.SpareCores;
import dev.weir.columnar.page.Compression;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The heap that all buffers of a process share, and the disk that they spill to. Safe for many threads. */
public final class MemoryBudget {
    /** A thread keeps a page and a dictionary of every column in memory, whatever it spills. */
    private static final long MIN_BYTES_PER_THREAD = 32L << 20;

    /** Chunk writers cannot spill, so only this part of the budget goes to them. */
    private static final int WRITERS_DIVISOR = 16;

    /** More would wait for the one thread that polls. */
    private static final int MAX_SPARE_CORES = 7;

    private final long bytes;
    private final Scratch scratch;
    private final SpareCores cores;
    private final Map<Compression, Queue<DeferredRows.Workspace>> workspaces = new ConcurrentHashMap<>();
    private final AtomicLong used = new AtomicLong();
    private final AtomicLong writers = new AtomicLong();
    private final AtomicInteger users = new AtomicInteger();

    public MemoryBudget(long bytes, Scratch scratch) {
        // One core polls and one lands. With no more than those, help would only cost CPU.
        this(bytes, scratch, new SpareCores(Math.max(0, Math.min(MAX_SPARE_CORES, threads(bytes) - 2))));
    }

    public MemoryBudget(long bytes, Scratch scratch, SpareCores cores) {
        this.cores = cores;
        this.bytes = bytes;
        this.scratch = scratch;
    }

    public long bytes() {
        return bytes;
    }

    /** How many threads may write files at once. */
    public int threads() {
        return threads(bytes);
    }

    private static int threads(long bytes) {
        return (int) Math.max(1, Math.min(Runtime.getRuntime().availableProcessors(), bytes / MIN_BYTES_PER_THREAD));
    }

    public SpareCores cores() {
        return cores;
    }

    Queue<DeferredRows.Workspace> workspaces(Compression compression) {
        return workspaces.computeIfAbsent(compression, first -> new ConcurrentLinkedQueue<>());
    }

    public Scratch scratch() {
        return scratch;
    }

    public long usedBytes() {
        return used.get();
    }

    /** Records that one pool's use went from one size to another. */
    void change(long before, long after) {
        used.addAndGet(after - before);
        users.addAndGet(Long.signum(after) - Long.signum(before));
    }

    /** Counts memory that cannot be spilled. */
    void hold(long change) {
        used.addAndGet(change);
    }

    long maxWriters() {
        return bytes / WRITERS_DIVISOR / ChunkWriter.OBJECT_BYTES;
    }

    boolean hasRoomForWriters(int more) {
        return writers.get() + more <= maxWriters();
    }

    /** Counts the chunks that are on the heap, in open files and sealed ones. */
    void countWriters(int change) {
        writers.addAndGet(change);
    }

    /** How much a pool may keep: what the others leave, and never less than an even share. */
    long allowance(long own) {
        return Math.max(bytes - (used.get() - own), bytes / Math.max(1, users.get()));
    }
}
