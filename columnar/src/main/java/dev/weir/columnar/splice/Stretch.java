package dev.weir.columnar.splice;

import dev.weir.columnar.write.FileBuffer;
import java.io.IOException;
import java.util.BitSet;

/** The rows that some columns of a file have in hand: one page, or one batch. */
abstract class Stretch {
    /** The rows from {@link #start} up to {@link #end} are in hand, and those before {@link #next} are written. */
    long start;

    long next;
    long end;

    /** The most that they can add to a file. */
    long maxBytes;

    /** Takes the next rows in hand, sets {@link #maxBytes}, and returns how many they are. */
    abstract int read() throws IOException;

    /** Writes from now on go to this file. */
    abstract void aimAt(FileBuffer buffer) throws IOException;

    /** @param gone those of the rows in hand that are not to be written, numbered from the first */
    abstract void write(BitSet gone) throws IOException;

    final void advance() throws IOException {
        start = end;
        end += read();
    }

    final void writeUpTo(long row, FileEdits edits) throws IOException {
        BitSet gone = edits.droppedAmong(start, end);
        gone.set(0, (int) (next - start));
        gone.set((int) (row - start), (int) (end - start));
        if (gone.cardinality() < end - start) {
            write(gone);
        }
        next = row;
    }
}
