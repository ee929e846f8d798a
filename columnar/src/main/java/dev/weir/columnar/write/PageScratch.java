package dev.weir.columnar.write;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.page.Compression;
import java.io.IOException;

/** Working space that all the chunks of one pool share, since one thread fills them in turn. */
final class PageScratch {
    final Compression compression;
    final ByteHeap raw = new ByteHeap();
    private final ByteHeap compressed = new ByteHeap();
    private long[] values = {};
    private int[] levels = {};
    private boolean[] seen = {};

    PageScratch(Compression compression) {
        this.compression = compression;
    }

    long[] values(int count) {
        if (values.length < count) {
            values = new long[count * 2];
        }
        return values;
    }

    int[] levels(int count) {
        if (levels.length < count) {
            levels = new int[count * 2];
        }
        return levels;
    }

    /** All false, and to be left so. */
    boolean[] seen(int count) {
        if (seen.length < count) {
            seen = new boolean[count * 2];
        }
        return seen;
    }

    byte[] compressRaw() throws IOException {
        return compress(raw, compression);
    }

    byte[] compress(ByteHeap bytes, Compression with) throws IOException {
        return with.compress(bytes, compressed);
    }
}
