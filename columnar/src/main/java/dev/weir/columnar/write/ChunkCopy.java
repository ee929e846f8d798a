package dev.weir.columnar.write;

import java.io.IOException;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;

/** A whole column chunk of another file, taken over as bytes. */
public interface ChunkCopy {
    long maxBytes();

    void appendTo(ParquetFileWriter writer, ColumnDescriptor column) throws IOException;
}
