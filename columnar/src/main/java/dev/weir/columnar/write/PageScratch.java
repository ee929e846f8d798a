package dev.weir.columnar.write;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.page.Compression;
import java.io.IOException;

/** Working space that all the chunks of one pool share, since one thread fills them in turn. */
final class PageScratch {
    final Compression compression;
    final ByteHeap raw = new ByteHeap();
    final boolean[] seen = new boolean[1 << Character.SIZE];
    private final ByteHeap compressed = new ByteHeap();
    private long[] values = {};

    PageScratch(Compression compression) {
        this.compression = compression;
    }

    long[] values(int count) {
        if (values.length < count) {
            values = new long[count * 2];
        }
        return values;
    }

    byte[] compressRaw() throws IOException {
        return compression.compress(raw, compressed);
    }
}
