package dev.weir.columnar.write;

import dev.weir.base.Task;
import dev.weir.columnar.batch.Batch;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Rows of one partition, cut into full files and a last one. */
public final class FileSeries {
    public interface Sink {
        /** The file is closed afterwards. */
        void accept(SealedFile file) throws IOException;
    }

    private final BufferPool pool;
    private final Sink sink;
    private @Nullable FileBuffer buffer;

    public FileSeries(BufferPool pool, Sink sink) {
        this.pool = pool;
        this.sink = sink;
    }

    public BufferPool pool() {
        return pool;
    }

    /** The file being filled. */
    public FileBuffer buffer() {
        if (buffer == null) {
            buffer = pool.newBuffer();
        }
        return buffer;
    }

    public void append(Batch batch) throws IOException {
        append(batch, Batch.ALL_ROWS, 0, batch.size);
    }

    public void append(Batch batch, int[] rows, int from, int to) throws IOException {
        pool.spread(batch, to - from, () -> {
            for (int at = from; at < to; ) {
                at += buffer().append(batch, rows, at, to);
                if (buffer().isFull()) {
                    endFile();
                }
            }
        });
        if (!pool.relieve()) {
            endFile();
        }
    }

    /**
     * Has a file filled with no look at its size. A cut goes by the most that pages could take, and so would leave a
     * sliver of a full file that has not grown.
     *
     * @param fill it must find the series empty
     * @return false, with the series empty again, if the file came out too large
     */
    public boolean tryAsOneFile(Task.Work fill) throws IOException {
        fill.run();
        boolean fits = buffer().fits();
        if (!fits) {
            buffer().discard();
            buffer = null;
        }
        return fits;
    }

    /** Ends the current file, if it has rows. */
    public void endFile() throws IOException {
        try (SealedFile file = seal()) {
            if (file != null) {
                sink.accept(file);
            }
        }
    }

    /** Ends the current file, and gives it to the caller instead of the sink. Null if it has no rows. */
    public @Nullable SealedFile seal() throws IOException {
        FileBuffer ended = buffer;
        buffer = null;
        if (ended != null && ended.rows() == 0) {
            ended.discard();
            return null;
        }
        return ended == null ? null : ended.seal();
    }
}
