package dev.weir.columnar.page;

import com.github.luben.zstd.Zstd;
import dev.weir.columnar.batch.ByteHeap;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** The codecs that Weir writes. It also reads raw LZ4. */
public enum Compression {
    SNAPPY(CompressionCodec.SNAPPY),
    ZSTD(CompressionCodec.ZSTD),
    GZIP(CompressionCodec.GZIP),
    NONE(CompressionCodec.UNCOMPRESSED);

    private static final int ZSTD_LEVEL = 3;
    private final CompressionCodec codec;

    Compression(CompressionCodec codec) {
        this.codec = codec;
    }

    public CompressionCodec codec() {
        return codec;
    }

    public byte[] compress(ByteHeap raw, ByteHeap scratch) throws IOException {
        scratch.size = 0;
        scratch.reserve(raw.size + raw.size / 6 + 1024);
        byte[] out = scratch.bytes;
        return switch (this) {
            case SNAPPY -> Arrays.copyOf(out, Snappy.compress(raw.bytes, 0, raw.size, out, 0));
            case ZSTD ->
                Arrays.copyOf(
                        out, (int) Zstd.compressByteArray(out, 0, out.length, raw.bytes, 0, raw.size, ZSTD_LEVEL));
            case GZIP -> gzip(raw);
            case NONE -> Arrays.copyOf(raw.bytes, raw.size);
        };
    }

    /**
     * What a short prefix and then the contents of some compressed bytes would compress to, or null if the codec has no
     * way to it that every reader takes.
     *
     * @param rawBytes the size of both together, uncompressed
     */
    public byte @Nullable [] prepend(byte[] prefix, byte[] in, int from, int length, int rawBytes) {
        if (prefix.length == 0) {
            return Arrays.copyOfRange(in, from, from + length);
        }
        if (this != SNAPPY) {
            return null;
        }
        // Snappy is a varint of the size, then literals and copies that look back by distance, so a literal can go
        // first.
        int elements = from;
        while (in[elements++] < 0) {}
        ByteHeap head = new ByteHeap(0);
        head.appendVarint(rawBytes);
        head.append(new byte[] {(byte) ((prefix.length - 1) << 2)});
        head.append(prefix);
        int rest = from + length - elements;
        byte[] out = new byte[head.size + rest];
        System.arraycopy(in, elements, out, head.size, rest);
        System.arraycopy(head.bytes, 0, out, 0, head.size);
        return out;
    }

    public static boolean reads(CompressionCodec stored) {
        return stored == CompressionCodec.LZ4_RAW || Arrays.stream(values()).anyMatch(own -> own.codec == stored);
    }

    /** Appends exactly {@code rawBytes} to the heap. */
    public static void decompress(CompressionCodec codec, byte[] in, int from, int length, int rawBytes, ByteHeap out)
            throws IOException {
        out.reserve(rawBytes);
        long produced = switch (codec) {
            case UNCOMPRESSED -> {
                System.arraycopy(in, from, out.bytes, out.size, Math.min(length, rawBytes));
                yield length;
            }
            // Snappy writes as much as the data says, wherever the array ends.
            case SNAPPY ->
                Snappy.uncompressedLength(in, from, length) == rawBytes
                        ? Snappy.uncompress(in, from, length, out.bytes, out.size)
                        : -1;
            case ZSTD -> Zstd.decompressByteArray(out.bytes, out.size, rawBytes, in, from, length);
            case GZIP -> gunzip(in, from, length, rawBytes, out);
            case LZ4_RAW -> new Lz4Decompressor().decompress(in, from, length, out.bytes, out.size, rawBytes);
            default ->
                throw new IOException("it is compressed with " + codec + "; Weir reads Snappy, zstd, gzip and LZ4_RAW");
        };
        if (produced != rawBytes) {
            throw new IOException("a page does not have the size that its header states");
        }
        out.size += rawBytes;
    }

    private static byte[] gzip(ByteHeap raw) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes, 1 << 14)) {
            out.write(raw.bytes, 0, raw.size);
        }
        return bytes.toByteArray();
    }

    private static int gunzip(byte[] in, int from, int length, int rawBytes, ByteHeap out) throws IOException {
        try (InputStream stream = new GZIPInputStream(new ByteArrayInputStream(in, from, length), 1 << 14)) {
            return stream.readNBytes(out.bytes, out.size, rawBytes);
        }
    }
}
