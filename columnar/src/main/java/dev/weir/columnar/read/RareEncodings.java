package dev.weir.columnar.read;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.page.ParquetSchema;
import dev.weir.columnar.page.Physical;
import dev.weir.columnar.page.Shreds;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** The delta, split and run-length encodings, through parquet-java's own readers. */
final class RareEncodings {
    private RareEncodings() {}

    static void decode(String encoding, Physical physical, ByteHeap raw, int start, Shreds page) throws IOException {
        PrimitiveType type = new PrimitiveType(
                Type.Repetition.REQUIRED, ParquetSchema.typeName(physical), physical.width(), "value");
        ValuesReader reader = Encoding.valueOf(encoding)
                .getValuesReader(new ColumnDescriptor(new String[] {"value"}, type, 0, 0), ValuesType.VALUES);
        reader.initFromPage(
                page.count, ByteBufferInputStream.wrap(ByteBuffer.wrap(raw.bytes, start, raw.size - start)));
        page.heap = new ByteHeap();
        for (int i = 0; i < page.count; i++) {
            page.values[i] = switch (physical.kind()) {
                case BOOLEAN -> reader.readBoolean() ? 1 : 0;
                case INT32 -> reader.readInteger();
                case INT64 -> reader.readLong();
                case FLOAT -> Float.floatToRawIntBits(reader.readFloat());
                case DOUBLE -> Double.doubleToRawLongBits(reader.readDouble());
                case FIXED_LONG -> new BigInteger(reader.readBytes().getBytesUnsafe()).longValue();
                case BYTES, FIXED_BYTES -> page.heap.append(reader.readBytes().getBytesUnsafe());
                case INT96 -> throw new IOException("it has INT96 values in the " + encoding + " encoding");
            };
        }
    }
}
