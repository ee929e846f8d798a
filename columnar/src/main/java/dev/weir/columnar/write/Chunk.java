package dev.weir.columnar.write;

import dev.weir.columnar.page.ParquetSchema;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** One leaf column of a sealed file. */
record Chunk(ParquetSchema.Leaf leaf, long entries, long maxDistinct, PageList dictionaryPage, PageList pages) {
    void saveTo(DataOutputStream out) throws IOException {
        out.writeLong(entries);
        out.writeLong(maxDistinct);
        dictionaryPage.saveTo(out);
        pages.saveTo(out);
    }

    static Chunk load(ParquetSchema.Leaf leaf, DataInputStream in) throws IOException {
        return new Chunk(leaf, in.readLong(), in.readLong(), PageList.load(in), PageList.load(in));
    }
}
