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
    private final ParquetFile file;
    private final Iterator<RowGroup> groups;
    private final FileColumn.Leaf leaf;
    private final int column;
    private final boolean keepsEncoding;
    private final ChunkReader reader = new ChunkReader();
    private @Nullable ColumnSink sink;
    private long groupEnd;

    /** @param keepsEncoding whether the column has a dictionary again only if Weir gave it one in this file */
    PageStretch(ParquetFile file, List<RowGroup> groups, FileColumn.Leaf leaf, int column, boolean keepsEncoding) {
        this.keepsEncoding = keepsEncoding;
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
        }
        reader.advance();
        if (keepsEncoding && end == 0) {
            requireNonNull(sink).keepEncoding(reader.hasDictionary());
        }
        int width = requireNonNull(sink).leaf().physical().width() + Splicer.CODE_AND_LEVEL_BYTES;
        maxBytes = (long) reader.entries() * width + reader.maxVariableBytes();
        return reader.entries();
    }

    @Override
    void aimAt(FileBuffer buffer) throws IOException {
        sink = buffer.column(column);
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
        target.add(page);
    }
}
