package dev.weir.columnar.splice;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.page.Shreds;
import dev.weir.columnar.read.ChunkReader;
import dev.weir.columnar.read.FileColumn;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.write.ColumnSink;
import dev.weir.columnar.write.FileBuffer;
import java.io.IOException;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** A column whose values need no conversion. Its codes are mapped, and a PLAIN page that loses no row keeps its bytes. */
final class PageStretch extends Stretch {
    private static final int MARKED_AT_ONCE = 512;

    private final ParquetFile file;
    private final Iterator<RowGroup> groups;
    private final FileColumn.Leaf leaf;
    private final int column;
    private final ChunkReader reader = new ChunkReader();
    private @Nullable ColumnSink sink;
    private long groupEnd;

    /** By code, 1 if a row that went into the file in the making has it. Null until one has. */
    private byte @Nullable [] used;

    private int usedCount;

    PageStretch(ParquetFile file, List<RowGroup> groups, FileColumn.Leaf leaf, int column) {
        this.file = file;
        this.groups = groups.iterator();
        this.leaf = leaf;
        this.column = column;
    }

    @Override
    int read() throws IOException {
        if (end == groupEnd) {
            RowGroup group = groups.next();
            reader.open(file, group, leaf);
            if (group.columns.get(leaf.index()).meta_data.num_values != group.num_rows) {
                throw file.damaged("its columns differ in length");
            }
            groupEnd += group.num_rows;
            used = null;
        }
        reader.advance();
        int width = requireNonNull(sink).leaf().physical().width() + Splicer.CODE_AND_LEVEL_BYTES;
        maxBytes = (long) reader.entries() * width + reader.maxVariableBytes();
        return reader.entries();
    }

    @Override
    void aimAt(FileBuffer buffer) throws IOException {
        sink = buffer.column(column);
        used = null;
    }

    @Override
    void write(BitSet gone) throws IOException {
        ColumnSink target = requireNonNull(sink);
        if (gone.isEmpty() && Splicer.copyPage(reader, target)) {
            return;
        }
        Shreds page = reader.decode();
        if (!gone.isEmpty()) {
            page.drop(gone);
        }
        // Codes bring their whole dictionary along, and a file must hold no value that none of its rows has.
        if (page.dictionary != null && !usesAll(page, page.dictionary.count)) {
            page.expand();
        }
        target.add(page);
    }

    private boolean usesAll(Shreds page, int codes) {
        if (used == null) {
            used = new byte[codes];
            usedCount = 0;
        }
        for (int from = 0; from < page.count && usedCount < codes; from += MARKED_AT_ONCE) {
            usedCount += mark(page.codes, from, Math.min(page.count, from + MARKED_AT_ONCE), used);
        }
        return usedCount == codes;
    }

    private static int mark(int[] codes, int from, int to, byte[] used) {
        int fresh = 0;
        for (int i = from; i < to; i++) {
            fresh += used[codes[i]] ^ 1;
            used[codes[i]] = 1;
        }
        return fresh;
    }
}
