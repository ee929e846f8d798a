package dev.weir.formats.binary;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.text.Utf8;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Limits;
import dev.weir.formats.Payload;

/** A position in one record. The record is copied into the batch's heap, so that its strings are slices of that. */
public final class BinaryCursor {
    public byte[] bytes = {};
    public int at;
    /** Exclusive. A reader may narrow it to a part of the record. */
    public int end;

    private int start;
    private long elements;

    /** A cursor over one word of zero bytes. */
    public static BinaryCursor zeros() {
        BinaryCursor zeros = new BinaryCursor();
        zeros.bytes = new byte[Long.BYTES + ByteHeap.SLACK];
        zeros.end = Long.BYTES;
        return zeros;
    }

    public void start(Payload payload, int prefixBytes, ByteHeap heap) throws BadRecordException {
        Limits.checkSize(payload);
        at = heap.size;
        start = at - prefixBytes;
        heap.append(payload.array(), payload.offset() + prefixBytes, payload.length() - prefixBytes);
        bytes = heap.bytes;
        end = heap.size;
        elements = 0;
    }

    public void finish() throws BadRecordException {
        if (at != end) {
            throw malformed((end - at) + " bytes are left over");
        }
    }

    public byte readByte() throws BadRecordException {
        return bytes[take(1)];
    }

    /** Seven bits a byte, lowest first. */
    public long varint() throws BadRecordException {
        // Tags and lengths mostly take one byte, and a predicted branch lets the next field start before this load
        // ends.
        byte first = bytes[at];
        if (first >= 0) {
            take(1);
            return first;
        }
        long word = Words.getLong(bytes, at);
        long last = ~word & Utf8.HIGH_BITS;
        if (last == 0) {
            return longVarint();
        }
        take((Long.numberOfTrailingZeros(last) + 1) >>> 3);
        return varint(word, last);
    }

    /** @param last the top bits that are clear, of which the lowest marks the number's last byte */
    static long varint(long bytes, long last) {
        long word = bytes & (last ^ (last - 1));
        word = (word & 0x007F007F007F007FL) | (word & 0x7F007F007F007F00L) >>> 1;
        word = (word & 0x00003FFF00003FFFL) | (word & 0x3FFF00003FFF0000L) >>> 2;
        return (word & 0x000000000FFFFFFFL) | (word & 0x0FFFFFFF00000000L) >>> 4;
    }

    private long longVarint() throws BadRecordException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte b = readByte();
            value |= (b & 0x7FL) << shift;
            if (b >= 0 && (shift < 63 || b <= 1)) {
                return value;
            }
        }
        throw malformed("a number has more than 64 bits");
    }

    public long zigzag() throws BadRecordException {
        return unzigzag(varint());
    }

    static long unzigzag(long value) {
        return (value >>> 1) ^ -(value & 1);
    }

    /** A value that the schema calls an int. */
    public int narrow(long value) throws BadRecordException {
        if (value != (int) value) {
            throw malformed("an int is " + value);
        }
        return (int) value;
    }

    public int fixed32() throws BadRecordException {
        return Words.getInt(bytes, take(Integer.BYTES));
    }

    public long fixed64() throws BadRecordException {
        return Words.getLong(bytes, take(Long.BYTES));
    }

    /** Steps past this many bytes, and returns where they start. */
    public int take(long length) throws BadRecordException {
        int from = at;
        if (length < 0 || length > end - from) {
            throw malformed("a value runs past the end");
        }
        at = from + (int) length;
        return from;
    }

    /** Called before room is made for the elements, so that a forged count allocates nothing. */
    public void countElements(long count, int leavesEach) throws BadRecordException {
        Limits.checkElements(count);
        elements += count * leavesEach;
        Limits.checkElements(elements);
    }

    public BadRecordException malformed(String problem) {
        return new BadRecordException(
                BadRecordException.Kind.MALFORMED,
                "the record does not match its schema at byte " + (at - start) + ": " + problem);
    }
}
