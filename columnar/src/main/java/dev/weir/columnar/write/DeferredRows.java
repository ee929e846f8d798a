package dev.weir.columnar.write;

import static java.util.Objects.requireNonNullElseGet;

import dev.weir.base.Parallel;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.page.Compression;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;

/**
 * One batch's rows that certainly fit their files, to be encoded a column at a time on several cores. The files come out as they
 * would on one.
 */
final class DeferredRows {
    /** What a thread needs to fill chunks. The budget keeps them, so that their number goes by cores and not by tables. */
    record Workspace(Shredder shredder, PageScratch scratch) {
        Workspace(Compression compression) {
            this(new Shredder(), new PageScratch(compression));
        }

        /** Fills some of a pool's chunks on this thread, while other threads may fill others. */
        static void fill(BufferPool pool, List<ChunkWriter> chunks, Parallel.Action<Shredder> work) throws IOException {
            Queue<Workspace> idle = pool.budget.workspaces(pool.options.compression());
            Workspace workspace = requireNonNullElseGet(idle.poll(), () -> new Workspace(pool.options.compression()));
            chunks.forEach(chunk -> chunk.scratch = workspace.scratch);
            work.run(workspace.shredder);
            chunks.forEach(chunk -> chunk.scratch = pool.scratch);
            idle.add(workspace);
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Part(FileBuffer buffer, List<ChunkWriter> chunks, int[] selection, int from, int to) {}

    private final Batch batch;
    private final BufferPool pool;
    private final List<Part> parts = new ArrayList<>();

    DeferredRows(BufferPool pool, Batch batch) {
        this.pool = pool;
        this.batch = batch;
    }

    void add(FileBuffer buffer, List<ChunkWriter> chunks, int[] selection, int from, int to) {
        parts.add(new Part(buffer, chunks, selection, from, to));
    }

    void encode() throws IOException {
        int[] firstLeaves = new int[batch.vectors.length + 1];
        for (int i = 0; i < batch.vectors.length; i++) {
            firstLeaves[i + 1] = firstLeaves[i] + batch.vectors[i].type.leafCount();
        }
        // Text takes longest, so it starts first.
        List<Integer> columns = IntStream.range(0, batch.vectors.length)
                .boxed()
                .sorted(Comparator.comparing(
                        i -> !batch.vectors[i].type.isBytes() && !batch.vectors[i].type.isNested()))
                .toList();
        pool.budget.cores().forEach(columns, column -> encode(column, firstLeaves[column], firstLeaves[column + 1]));
        parts.forEach(part -> part.buffer.endRows(part.to - part.from));
    }

    private void encode(int column, int firstLeaf, int endLeaf) throws IOException {
        for (Part part : parts) {
            List<ChunkWriter> leaves = part.chunks.subList(firstLeaf, endLeaf);
            Workspace.fill(
                    pool,
                    leaves,
                    shredder -> shredder.shred(
                            batch.vectors[column], part.selection, part.from, part.to, leaves.iterator()));
        }
    }
}
