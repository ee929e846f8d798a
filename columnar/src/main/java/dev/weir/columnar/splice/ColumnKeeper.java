package dev.weir.columnar.splice;

import dev.weir.columnar.read.ChunkReader;
import dev.weir.columnar.read.FileCheck;
import dev.weir.columnar.read.FileColumn;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.write.ChunkCopy;
import dev.weir.columnar.write.ColumnSink;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Carries columns of a file over, row for row, into a new file: as bytes where they are already as Weir writes them. */
public final class ColumnKeeper {
    private final ParquetFile file;
    private final List<BlockMetaData> groups;
    private final ChunkReader pages = new ChunkReader();

    /** The file must stay open until the new one is written. */
    public ColumnKeeper(ParquetFile file) throws IOException {
        this.file = file;
        this.groups = file.parse(() -> new ParquetMetadataConverter().fromParquetMetadata(file.footer()))
                .getBlocks();
        FileCheck.indexes(file);
    }

    /** Whether the file is one row group with checksums, as it must be for a column to go over as bytes. */
    public static boolean copiesChunks(ParquetFile file) throws IOException {
        List<RowGroup> groups = file.footer().row_groups;
        return groups.size() == 1 && FileCheck.hasPageChecksums(file, groups.get(0));
    }

    public void keep(Field field, ColumnSink sink) throws IOException {
        FileColumn.Leaf leaf = groups.size() == 1 ? Splicer.directLeaf(file, file.footer().row_groups, field) : null;
        if (leaf != null) {
            ColumnChunkMetaData chunk = groups.get(0).getColumns().get(leaf.index());
            PrimitiveType stored = chunk.getPrimitiveType();
            PrimitiveType wanted = sink.leaf().descriptor().getPrimitiveType();
            wanted = stored.getId() == null
                    ? wanted
                    : wanted.withId(stored.getId().intValue());
            // A copy gets a new checksum, so it must match its old one. A chunk that has none is decoded.
            if (stored.equals(wanted)
                    && FileCheck.chunk(file, file.footer().row_groups.get(0), leaf)) {
                sink.copy(new Copy(file.stream(), chunk));
                return;
            }
            pages.open(file, file.footer().row_groups.get(0), leaf);
            if (pages.advance()) {
                Splicer.pages(file, file.footer().row_groups.get(0), pages, sink);
                return;
            }
        }
        Splicer.vectors(file, file.footer().row_groups, field, sink);
    }

    /** The chunk's filter, if it has one, checked against the file's checksum. */
    public static @Nullable BloomFilter bloomFilter(ParquetFile file, ColumnChunkMetaData chunk) throws IOException {
        FileCheck.indexes(file);
        return bloomFilter(file.stream(), chunk);
    }

    private static @Nullable BloomFilter bloomFilter(SeekableInputStream in, ColumnChunkMetaData chunk)
            throws IOException {
        if (chunk.getBloomFilterOffset() < 0) {
            return null;
        }
        in.seek(chunk.getBloomFilterOffset());
        BloomFilterHeader header = Util.readBloomFilterHeader(in);
        return new BlockSplitBloomFilter(in.readNBytes(header.numBytes));
    }

    private record Copy(SeekableInputStream in, ColumnChunkMetaData chunk) implements ChunkCopy {
        @Override
        public long maxBytes() {
            // An older writer does not state its filter's length, and offsets may take more digits in their new place.
            long filter = chunk.getBloomFilterOffset() >= 0 && chunk.getBloomFilterLength() < 0
                    ? chunk.getTotalSize() / 16
                    : Math.max(0, chunk.getBloomFilterLength());
            return chunk.getTotalSize()
                    + filter
                    + length(chunk.getColumnIndexReference())
                    + 2L * length(chunk.getOffsetIndexReference());
        }

        private static int length(@Nullable IndexReference index) {
            return index == null ? 0 : index.getLength();
        }

        @Override
        public void appendTo(ParquetFileWriter writer, ColumnDescriptor column) throws IOException {
            IndexReference values = chunk.getColumnIndexReference();
            IndexReference offsets = chunk.getOffsetIndexReference();
            writer.appendColumnChunk(
                    column,
                    in,
                    chunk,
                    bloomFilter(in, chunk),
                    values == null
                            ? null
                            : ParquetMetadataConverter.fromParquetColumnIndex(
                                    column.getPrimitiveType(), Util.readColumnIndex(read(values))),
                    offsets == null
                            ? null
                            : ParquetMetadataConverter.fromParquetOffsetIndex(Util.readOffsetIndex(read(offsets))));
        }

        private InputStream read(IndexReference index) throws IOException {
            byte[] bytes = new byte[index.getLength()];
            in.seek(index.getOffset());
            in.readFully(bytes);
            return new ByteArrayInputStream(bytes);
        }
    }
}
