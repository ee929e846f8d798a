package dev.weir.table.ledger;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Offsets of one Kafka partition: all those below a floor, and a bitmap of others. Immutable. */
public final class OffsetSet {
    public static final OffsetSet EMPTY = below(0);

    private static final long BLOCK = 1L << 32;

    private final long floor;

    /** By the high half of an offset. No bitmap is empty or holds an offset up to the floor. */
    private final NavigableMap<Long, RoaringBitmap> blocks;

    private OffsetSet(long floor, NavigableMap<Long, RoaringBitmap> blocks) {
        this.floor = floor;
        this.blocks = blocks;
    }

    public static OffsetSet below(long floor) {
        return new OffsetSet(floor, new TreeMap<>());
    }

    /** From {@code from} up to, but without, {@code to}. */
    public static OffsetSet range(long from, long to) {
        return new Builder().addRange(from, to).build();
    }

    /** The first offset that is missing. */
    public long floor() {
        return floor;
    }

    /** One past the highest offset. */
    public long end() {
        Map.Entry<Long, RoaringBitmap> last = blocks.lastEntry();
        return last == null
                ? floor
                : last.getKey() * BLOCK + Integer.toUnsignedLong(last.getValue().last()) + 1;
    }

    public boolean isEmpty() {
        return end() == 0;
    }

    public long count() {
        long count = floor;
        for (RoaringBitmap bitmap : blocks.values()) {
            count += bitmap.getLongCardinality();
        }
        return count;
    }

    public boolean contains(long offset) {
        RoaringBitmap bitmap = blocks.get(offset / BLOCK);
        return offset < floor || (bitmap != null && bitmap.contains((int) offset));
    }

    public boolean intersects(OffsetSet other) {
        if (first() < other.floor || other.first() < floor) {
            return true;
        }
        return blocks.entrySet().stream().anyMatch(block -> {
            RoaringBitmap theirs = other.blocks.get(block.getKey());
            return theirs != null && RoaringBitmap.intersects(block.getValue(), theirs);
        });
    }

    public OffsetSet union(OffsetSet other) {
        NavigableMap<Long, RoaringBitmap> merged = new TreeMap<>(blocks);
        BinaryOperator<RoaringBitmap> or = (a, b) -> RoaringBitmap.or(a, b);
        other.blocks.forEach((high, bitmap) -> merged.merge(high, bitmap, or));
        return normalize(Math.max(floor, other.floor), merged);
    }

    /** The offsets from {@code from} up to {@code to} that this set lacks. */
    public OffsetSet missing(long from, long to) {
        Builder missing = new Builder().addBits(Math.max(from, floor), to);
        missing.blocks.forEach((high, bitmap) -> bitmap.andNot(blocks.getOrDefault(high, new RoaringBitmap())));
        return missing.build();
    }

    public OffsetSet minus(OffsetSet other) {
        Builder rest = new Builder().addBits(other.floor, floor);
        blocks.forEach((high, bitmap) -> rest.block(high).or(bitmap));
        rest.blocks.forEach((high, bitmap) -> {
            bitmap.remove(0, Math.max(0, Math.min(BLOCK, other.floor - high * BLOCK)));
            bitmap.andNot(other.blocks.getOrDefault(high, new RoaringBitmap()));
        });
        return rest.build();
    }

    private long first() {
        Map.Entry<Long, RoaringBitmap> first = blocks.firstEntry();
        if (floor > 0) {
            return 0;
        }
        return first == null
                ? Long.MAX_VALUE
                : first.getKey() * BLOCK
                        + Integer.toUnsignedLong(first.getValue().first());
    }

    /** Raises the floor over the run that starts at it. Bitmaps may be shared, so none is changed. */
    private static OffsetSet normalize(long start, NavigableMap<Long, RoaringBitmap> blocks) {
        long floor = start;
        NavigableMap<Long, RoaringBitmap> above = new TreeMap<>();
        for (Map.Entry<Long, RoaringBitmap> block :
                blocks.tailMap(floor / BLOCK).entrySet()) {
            long base = block.getKey() * BLOCK;
            RoaringBitmap bitmap = block.getValue();
            if (floor >= base) {
                floor = base + endOfRun(bitmap, floor - base);
                bitmap = RoaringBitmap.remove(bitmap, 0, floor - base);
            }
            if (!bitmap.isEmpty()) {
                above.put(block.getKey(), bitmap);
            }
        }
        return new OffsetSet(floor, above);
    }

    /** The first value from {@code start} on that the bitmap lacks. */
    private static long endOfRun(RoaringBitmap bitmap, long start) {
        long present = start;
        long absent = BLOCK + 1;
        while (absent - present > 1) {
            long middle = (present + absent) / 2;
            if (bitmap.rangeCardinality(start, middle) == middle - start) {
                present = middle;
            } else {
                absent = middle;
            }
        }
        return present;
    }

    /**
     * Reads {@link #toString}: parts joined by commas, each an inclusive range {@code 5-9}, or {@code high:base64} for
     * a portable Roaring bitmap of the low halves of offsets with that high half.
     */
    public static OffsetSet parse(String text) {
        Builder builder = new Builder();
        for (String part : text.isEmpty() ? new String[0] : text.split(",")) {
            int colon = part.indexOf(':');
            if (colon < 0) {
                int dash = part.indexOf('-');
                builder.addRange(Long.parseLong(part.substring(0, dash)), Long.parseLong(part.substring(dash + 1)) + 1);
            } else {
                byte[] bytes = Base64.getDecoder().decode(part.substring(colon + 1));
                builder.block(Long.parseLong(part.substring(0, colon)))
                        .or(new ImmutableRoaringBitmap(ByteBuffer.wrap(bytes)).toRoaringBitmap());
            }
        }
        return builder.build();
    }

    @Override
    public String toString() {
        List<String> parts = new ArrayList<>();
        if (floor > 0) {
            parts.add("0-" + (floor - 1));
        }
        blocks.forEach((high, bitmap) -> {
            long first = high * BLOCK + Integer.toUnsignedLong(bitmap.first());
            long last = high * BLOCK + Integer.toUnsignedLong(bitmap.last());
            parts.add(
                    last - first + 1 == bitmap.getLongCardinality() ? first + "-" + last : high + ":" + encode(bitmap));
        });
        return String.join(",", parts);
    }

    private static String encode(RoaringBitmap shared) {
        RoaringBitmap bitmap = shared.clone();
        bitmap.runOptimize();
        ByteBuffer bytes = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
        bitmap.serialize(bytes);
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof OffsetSet set && floor == set.floor && blocks.equals(set.blocks);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(floor) * 31 + Long.hashCode(end());
    }

    /** Collects offsets, fastest in ascending order. It is spent once built. */
    public static final class Builder {
        private final NavigableMap<Long, RoaringBitmap> blocks = new TreeMap<>();
        private long floor;

        /** Adds {@code count} ascending offsets that share a high half, given by their low halves. */
        public void addAll(long high, int[] lows, int count) {
            block(high).addN(lows, 0, count);
        }

        public void add(long offset) {
            block(offset / BLOCK).add((int) offset);
        }

        public boolean contains(long offset) {
            return offset < floor || block(offset / BLOCK).contains((int) offset);
        }

        public Builder addRange(long from, long to) {
            if (from <= floor) {
                floor = Math.max(floor, to);
                return this;
            }
            return addBits(from, to);
        }

        private Builder addBits(long from, long to) {
            for (long start = from; start < to; start = (start / BLOCK + 1) * BLOCK) {
                long base = start / BLOCK * BLOCK;
                block(start / BLOCK).add(start - base, Math.min(to - base, BLOCK));
            }
            return this;
        }

        public OffsetSet build() {
            return normalize(floor, blocks);
        }

        private RoaringBitmap block(long high) {
            return blocks.computeIfAbsent(high, h -> new RoaringBitmap());
        }
    }
}
