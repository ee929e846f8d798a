package dev.weir.columnar.write;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.Physical;
import java.io.IOException;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;

/** A filter's size depends on the whole chunk, so it is built last, from the chunk's own pages. */
final class BloomFilters {
    private static final double FALSE_POSITIVES = 0.01;

    private BloomFilters() {}

    /** A power of two. A file's filters take at most a sixteenth of the file size. */
    static int bytes(long distinct, WriteOptions options) {
        long wanted = Long.highestOneBit(
                BlockSplitBloomFilter.optimalNumOfBits(Math.max(1, distinct), FALSE_POSITIVES) / 4L - 1);
        long limit = Long.highestOneBit(
                options.fileBytes() / 16 / options.bloomFilters().size());
        return (int) Math.max(BlockSplitBloomFilter.LOWER_BOUND_BYTES, Math.min(wanted, limit));
    }

    static BloomFilter build(Chunk chunk, SpillFile spill, WriteOptions options) throws IOException {
        int bytes = bytes(chunk.maxDistinct(), options);
        BloomFilter filter = new BlockSplitBloomFilter(bytes, bytes);
        Physical physical = chunk.leaf().physical();
        ByteHeap raw = new ByteHeap();
        PageList.Visitor insert = page -> {
            if (page.kind() == Page.Kind.CODED) {
                return;
            }
            raw.size = 0;
            Compression.decompress(
                    options.compression().codec(), page.data(), 0, page.data().length, page.rawBytes(), raw);
            int at = page.kind() == Page.Kind.PLAIN ? Integer.BYTES + Words.getInt(raw.bytes, 0) : 0;
            insert(raw, at, physical, filter);
        };
        chunk.dictionaryPage().forEach(spill, insert);
        chunk.pages().forEach(spill, insert);
        return filter;
    }

    private static void insert(ByteHeap plain, int from, Physical physical, BloomFilter filter) {
        long lastWord = 0;
        int lastLength = -1;
        for (int at = from, length = physical.width(); at < plain.size; at += length) {
            if (physical.kind() == Physical.Kind.BYTES) {
                length = Words.getInt(plain.bytes, at);
                at += Integer.BYTES;
            }
            // The first column of a key often repeats.
            long word = Words.getLong(plain.bytes, at) & Words.mask(length);
            if (length > Long.BYTES || length != lastLength || word != lastWord) {
                filter.insertHash(filter.hash(Binary.fromReusedByteArray(plain.bytes, at, length)));
            }
            lastWord = word;
            lastLength = length;
        }
    }
}
