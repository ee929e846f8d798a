package dev.weir.columnar.sort;

import dev.weir.base.Task;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.write.FileSeries;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Turns packed rows into batches, and has a second thread write a few while the next are filled. */
final class Relay implements Run.Sink, Closeable {
    /** Waking a thread costs a third of what writing one batch does. */
    private static final int BATCHES = 4;

    private final FileSeries series;
    private List<Batch> filling;
    private List<Batch> handedOver;
    private int full;
    private Batch open;
    private Task writing = Task.DONE;

    Relay(FileSeries series) {
        this.series = series;
        this.filling = newBatches();
        this.handedOver = newBatches();
        this.open = filling.get(0);
    }

    private List<Batch> newBatches() {
        return Stream.generate(() -> new Batch(series.pool().columns()))
                .limit(BATCHES)
                .toList();
    }

    @Override
    public void accept(byte[] bytes, int row) throws IOException {
        PackedRow.unpack(bytes, row, open);
        if (open.isFull()) {
            // Batches of long rows go one by one, so that the others stay small.
            if (++full == BATCHES || open.size < open.capacity) {
                handOver();
            }
            open = filling.get(full);
        }
    }

    void finish() throws IOException {
        handOver();
        await();
    }

    private void handOver() throws IOException {
        await();
        List<Batch> batches = filling;
        filling = handedOver;
        filling.forEach(Batch::clear);
        handedOver = batches;
        full = 0;
        writing = Task.start("sorted-write", () -> {
            for (Batch batch : batches) {
                if (batch.size > 0) {
                    series.append(batch);
                }
            }
        });
    }

    private void await() throws IOException {
        Task last = writing;
        writing = Task.DONE;
        last.await();
    }

    /** The series is the caller's again afterwards. */
    @Override
    public void close() throws IOException {
        await();
    }
}
