package dev.weir.load;

import dev.weir.base.Task;
import dev.weir.columnar.batch.Batch;
import dev.weir.formats.Conventions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Parses a text file on several threads, and hands its rows on in order. Blocks are cut at line feeds, in the hope
 * that a record ends there. Whatever a block cannot settle alone goes back to the one parser that has seen all that
 * came before: a quote that is still open, an epoch with no unit yet, or a mistake.
 */
final class ParallelText {
    private static final int MAX_BLOCK_BYTES = 1 << 20;

    /** The thread that reads and routes keeps up with no more. */
    private static final int MAX_THREADS = 8;

    private static final int MAX_PAUSE_BATCHES = 256;

    private final TextWindow in;
    private final BiFunction<TextWindow, Conventions, RowParser> parsers;
    private final RowSource.Sink sink;
    private final Conventions conventions = Conventions.byFirstValue();
    private int blockBytes;

    ParallelText(TextWindow in, BiFunction<TextWindow, Conventions, RowParser> parsers, RowSource.Sink sink) {
        this.in = in;
        this.parsers = parsers;
        this.sink = sink;
    }

    void run(int threads) throws IOException {
        RowParser parser = parsers.apply(in, conventions);
        // Blocks that keep failing are tried ever more rarely.
        for (int pause = 1; readInOrder(parser, threads > 1 ? pause : Integer.MAX_VALUE); ) {
            int count = Math.min(threads, MAX_THREADS) + 1;
            pause = readBlocks(count) > 4L * count ? 1 : Math.min(MAX_PAUSE_BATCHES, pause * 2);
        }
    }

    /** Returns false at the end. */
    private boolean readInOrder(RowParser parser, int batches) throws IOException {
        Batch batch = parser.batch();
        for (int i = 0; i < batches; i++) {
            long start = in.position();
            boolean more = true;
            while (more && !batch.isFull()) {
                more = parser.readRow();
                batch.size += more ? 1 : 0;
            }
            handOver(parser, in.position() - start);
            if (!more) {
                return false;
            }
        }
        return true;
    }

    /** Returns how many were read whole. */
    private long readBlocks(int count) throws IOException {
        Deque<Block> started = new ArrayDeque<>();
        long whole = 0;
        try {
            boolean cuts = true;
            while (cuts && started.size() < count) {
                cuts = new Block().start(started);
            }
            for (; !started.isEmpty(); whole++) {
                Block block = started.getFirst();
                block.parsing.await();
                in.line += block.lines;
                handOver(block.parser, block.parsedBytes);
                if (!block.isWhole) {
                    break;
                }
                started.removeFirst();
                cuts = cuts && block.start(started);
            }
        } finally {
            for (Block block : started) {
                block.parsing.await();
            }
        }
        List<TextWindow> unread = new ArrayList<>();
        for (Block block : started) {
            block.text.at = unread.isEmpty() ? block.parsedBytes : 0;
            unread.add(block.text);
        }
        in.takeBack(unread);
        return whole;
    }

    private void handOver(RowParser parser, long bytes) throws IOException {
        Batch batch = parser.batch();
        if (batch.size > 0) {
            // A block must not overflow a batch, though its rows may be shorter than these.
            blockBytes = (int) Math.min(MAX_BLOCK_BYTES, bytes * batch.capacity * 3 / 4 / batch.size);
            parser.beforeHandOver();
            RowSource.flush(batch, sink, true);
        }
    }

    private final class Block {
        final TextWindow text = new TextWindow();
        final Conventions settled = conventions.settledSoFar();
        final RowParser parser = parsers.apply(text, settled);
        Task parsing = Task.DONE;

        /** Of the records that have become rows. */
        int parsedBytes;

        long lines;
        boolean isWhole;

        /** Returns false if no line ends soon enough. */
        boolean start(Deque<Block> started) throws IOException {
            if (!in.cutInto(text, blockBytes)) {
                return false;
            }
            parsing = Task.start("parse", this::parse);
            started.add(this);
            return true;
        }

        private void parse() {
            Batch batch = parser.batch();
            parsedBytes = 0;
            lines = 0;
            isWhole = false;
            try {
                while (!isWhole && !batch.isFull()) {
                    isWhole = !parser.readRow();
                    if (settled.takeWaiting()) {
                        return;
                    }
                    batch.size += isWhole ? 0 : 1;
                    parsedBytes = text.at;
                    lines = text.line;
                }
            } catch (IOException | RuntimeException e) {
                // If it is a mistake, it is met again where its line is known.
            }
        }
    }
}
