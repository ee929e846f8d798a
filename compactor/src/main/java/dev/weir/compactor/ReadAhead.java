package dev.weir.compactor;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Task;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.table.PendingRewrite;
import dev.weir.table.ledger.DataFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the inputs of a rewrite in order, the next few on other threads. Opening a small file reads all of it. */
final class ReadAhead implements Closeable {
    private final PendingRewrite rewrite;
    private final Iterator<DataFile> files;
    private final int ahead;
    private final Deque<Opening> started = new ArrayDeque<>();

    /** @param ahead 0 uses no other thread */
    ReadAhead(PendingRewrite rewrite, List<DataFile> files, int ahead) {
        this.rewrite = rewrite;
        this.files = files.iterator();
        this.ahead = ahead;
    }

    /** The caller closes it. */
    ParquetFile next() throws IOException {
        Opening first = started.poll();
        DataFile own = first == null ? files.next() : null;
        while (started.size() < ahead && files.hasNext()) {
            started.add(new Opening(files.next()));
        }
        return first == null ? rewrite.openInput(requireNonNull(own)) : first.await();
    }

    private final class Opening {
        private final Task task;
        private @Nullable ParquetFile opened;

        Opening(DataFile file) {
            task = Task.start("read-ahead", () -> opened = rewrite.openInput(file));
        }

        ParquetFile await() throws IOException {
            task.await();
            return requireNonNull(opened);
        }
    }

    @Override
    public void close() {
        for (Opening opening : started) {
            try {
                opening.await().close();
            } catch (IOException | RuntimeException e) {
                // The rewrite has failed on an earlier file, and says why.
            }
        }
    }
}
