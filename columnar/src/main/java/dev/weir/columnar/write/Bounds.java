package dev.weir.columnar.write;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.page.Physical;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The least and greatest value of one page. INT96 has no order that readers agree on, and so no bounds. */
final class Bounds {
    static final byte[] NONE = {};

    private final Physical physical;
    private long min = Long.MAX_VALUE;
    private long max = Long.MIN_VALUE;
    private byte[] minBytes = NONE;
    private byte[] maxBytes = NONE;
    private boolean hasBytes;
    private int nans;

    Bounds(Physical physical) {
        this.physical = physical;
    }

    void add(long[] values, int from, int to, ByteHeap heap) {
        switch (physical.kind()) {
            case BOOLEAN, INT32, INT64, INT96, FIXED_LONG -> addIntegers(values, from, to);
            case FLOAT, DOUBLE -> addFloating(values, from, to);
            case BYTES, FIXED_BYTES -> addSlices(values, from, to, heap.bytes);
        }
    }

    private void addIntegers(long[] values, int from, int to) {
        long least = min;
        long greatest = max;
        for (int i = from; i < to; i++) {
            least = Math.min(least, values[i]);
            greatest = Math.max(greatest, values[i]);
        }
        min = least;
        max = greatest;
    }

    private void addFloating(long[] values, int from, int to) {
        long magnitude = physical.kind() == Physical.Kind.FLOAT ? Integer.MAX_VALUE : Long.MAX_VALUE;
        long infinity = physical.kind() == Physical.Kind.FLOAT ? 0x7F800000L : 0x7FF0000000000000L;
        for (int i = from; i < to; i++) {
            if ((values[i] & magnitude) > infinity) {
                nans++;
            } else {
                long ordered = ordered(values[i]);
                min = Math.min(min, ordered);
                max = Math.max(max, ordered);
            }
        }
    }

    /** Turns a float's bits into an integer of the same order, and back. */
    private static long ordered(long bits) {
        return bits ^ ((bits >> 63) >>> 1);
    }

    private void addSlices(long[] values, int from, int to, byte[] heap) {
        // Flipping the top bit makes text compare as signed numbers do. Decimals are signed already.
        long flip = physical.kind() == Physical.Kind.BYTES ? Long.MIN_VALUE : 0;
        for (int i = from; i < to; i++) {
            long prefix = Words.prefix(heap, values[i]) ^ flip;
            if (prefix <= min || prefix >= max) {
                consider(prefix, heap, ByteHeap.start(values[i]), ByteHeap.length(values[i]));
            }
        }
    }

    private void consider(long prefix, byte[] heap, int start, int length) {
        int end = start + length;
        if (!hasBytes
                || prefix < min
                || (prefix == min && Arrays.compareUnsigned(heap, start, end, minBytes, 0, minBytes.length) < 0)) {
            min = prefix;
            minBytes = Arrays.copyOfRange(heap, start, end);
        }
        if (!hasBytes
                || prefix > max
                || (prefix == max && Arrays.compareUnsigned(heap, start, end, maxBytes, 0, maxBytes.length) > 0)) {
            max = prefix;
            maxBytes = Arrays.copyOfRange(heap, start, end);
        }
        hasBytes = true;
    }

    /** @param min as a PLAIN value with no length, if {@code known} */
    record Range(boolean known, byte[] min, byte[] max, int nans) {
        static final Range UNKNOWN = new Range(false, NONE, NONE, 0);

        Statistics<?> toStatistics(PrimitiveType type, long nulls) {
            Statistics<?> statistics = Statistics.createStats(type);
            if (known) {
                statistics.setMinMaxFromBytes(min, max);
            }
            for (int i = 0; i < nans; i++) {
                if (type.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT) {
                    statistics.updateStats(Float.NaN);
                } else {
                    statistics.updateStats(Double.NaN);
                }
            }
            statistics.incrementNumNulls(nulls);
            return statistics;
        }
    }

    /** Whether it has an INT96 that Hive reads in the Julian calendar, as no other engine does. */
    boolean hasAncientTime() {
        return physical.kind() == Physical.Kind.INT96 && min < Physical.FIRST_GREGORIAN_DAY * Physical.MICROS_PER_DAY;
    }

    Range range() {
        if (physical.isBytes() || physical.kind() == Physical.Kind.INT96 || min > max) {
            return new Range(hasBytes, minBytes, maxBytes, nans);
        }
        return new Range(true, plain(min), plain(max), nans);
    }

    private byte[] plain(long bound) {
        boolean floating = physical.kind() == Physical.Kind.FLOAT || physical.kind() == Physical.Kind.DOUBLE;
        ByteHeap out = new ByteHeap(Long.BYTES);
        physical.encode(new long[] {floating ? ordered(bound) : bound}, 0, 1, out, out);
        return Arrays.copyOf(out.bytes, out.size);
    }
}
