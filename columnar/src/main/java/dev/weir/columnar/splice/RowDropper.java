package dev.weir.columnar.splice;

import dev.weir.columnar.page.Shreds;
import dev.weir.columnar.read.ChunkReader;
import dev.weir.columnar.write.ColumnSink;
import java.io.IOException;
import java.util.BitSet;

/** Carries one chunk of a column that is not nested into a new file, page by page, without some of its rows. */
final class RowDropper {
    private final ChunkReader reader;
    private final ColumnSink sink;
    private final BitSet dropped;
    /** The codes that kept rows have used so far. */
    private final BitSet used = new BitSet();

    private boolean allUsed;

    RowDropper(ChunkReader reader, ColumnSink sink, BitSet dropped) {
        this.reader = reader;
        this.sink = sink;
        this.dropped = dropped;
    }

    /** Returns the rows that the chunk had. */
    int run() throws IOException {
        int first = 0;
        int nextDropped = dropped.nextSetBit(0);
        while (reader.advance()) {
            int end = first + reader.entries();
            if (nextDropped >= 0 && nextDropped < end) {
                reader.decode().drop(dropped, first);
                add(reader.page);
                nextDropped = dropped.nextSetBit(end);
            } else if (!Splicer.copyPage(reader, sink)) {
                add(reader.decode());
            }
            first = end;
        }
        return first;
    }

    /** Codes bring their whole dictionary along, and a deleted value must not stay behind in it. */
    private void add(Shreds page) throws IOException {
        if (page.dictionary != null && !allUsed) {
            for (int i = 0; i < page.count; i++) {
                used.set(page.codes[i]);
            }
            allUsed = used.cardinality() == page.dictionary.count;
            if (!allUsed) {
                page.expand();
            }
        }
        sink.add(page);
    }
}
