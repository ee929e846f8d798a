package dev.weir.columnar.write;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;

/** Pages in order: the older ones in stretches of a spill file, the newer ones in memory. */
final class PageList {
    interface Visitor {
        void visit(Page page) throws IOException;
    }

    private final ArrayList<Page> held = new ArrayList<>(0);
    /** An offset and a page count for each stretch. */
    private long[] spilled = {};

    private long heldBytes;
    private long fileBytes;

    void add(Page page) {
        held.add(page);
        heldBytes += page.retainedBytes();
        fileBytes += page.fileBytes();
    }

    long fileBytes() {
        return fileBytes;
    }

    /** What a spill would free. */
    long heldBytes() {
        return heldBytes;
    }

    long retainedBytes() {
        return heldBytes + spilled.length * 8L;
    }

    /** @param base the file offset at which the stream started */
    void spill(DataOutputStream out, long base) throws IOException {
        if (held.isEmpty()) {
            return;
        }
        spilled = Arrays.copyOf(spilled, spilled.length + 2);
        spilled[spilled.length - 2] = base + out.size();
        spilled[spilled.length - 1] = held.size();
        for (Page page : held) {
            page.spillTo(out);
        }
        held.clear();
        held.trimToSize();
        heldBytes = 0;
    }

    /** Writes where its spilled pages are, and the others whole. */
    void saveTo(DataOutputStream out) throws IOException {
        out.writeInt(spilled.length);
        for (long number : spilled) {
            out.writeLong(number);
        }
        out.writeInt(held.size());
        for (Page page : held) {
            page.spillTo(out);
        }
    }

    static PageList load(DataInputStream in) throws IOException {
        PageList list = new PageList();
        list.spilled = new long[in.readInt()];
        for (int i = 0; i < list.spilled.length; i++) {
            list.spilled[i] = in.readLong();
        }
        for (int left = in.readInt(); left > 0; left--) {
            list.add(Page.unspill(in));
        }
        return list;
    }

    void forEach(SpillFile spill, Visitor visitor) throws IOException {
        for (int i = 0; i < spilled.length; i += 2) {
            DataInputStream in = spill.readFrom(spilled[i]);
            for (long page = 0; page < spilled[i + 1]; page++) {
                visitor.visit(Page.unspill(in));
            }
        }
        for (Page page : held) {
            visitor.visit(page);
        }
    }
}
