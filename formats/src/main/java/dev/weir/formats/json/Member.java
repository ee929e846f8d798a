package dev.weir.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.batch.Words;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A name that has been met in the objects at one place of the records. */
final class Member {
    private static final int MAX_LINK_BYTES = 64;

    /** In UTF-8, followed by two words of padding. */
    final byte[] name;

    final int length;
    final ValueReader reader;
    /** Null if the name has no column. */
    final @Nullable Vector vector;
    /** The member that followed this one the last time. */
    Member successor = this;

    // The link is the text from the end of this member's value to the start of its successor's, such as ,"id":
    private long head = 1;
    private long headMask;
    private long second;
    private long secondMask;
    private byte[] link = {};
    private int linkLength;

    Member(String text, ValueReader reader, @Nullable Vector vector) {
        byte[] bytes = text.getBytes(UTF_8);
        this.length = bytes.length;
        this.name = Arrays.copyOf(bytes, length + 2 * Long.BYTES);
        this.reader = reader;
        this.vector = vector;
    }

    /** The word at an offset of a name in a padded array, with zeros past its end. */
    static long word(byte[] text, int from, int length, int offset) {
        return Words.getLong(text, from + offset) & Words.mask(Math.max(0, length - offset));
    }

    /** Steps to the successor's value, if the text up to it is the same as before. */
    boolean skipLink(JsonCursor in) {
        byte[] bytes = in.bytes;
        int at = in.at;
        if ((Words.getLong(bytes, at) & headMask) != head
                || (Words.getLong(bytes, at + Long.BYTES) & secondMask) != second) {
            return false;
        }
        for (int i = 2 * Long.BYTES; i < linkLength; i += Long.BYTES) {
            if (word(bytes, at, linkLength, i) != Words.getLong(link, i)) {
                return false;
            }
        }
        in.at = at + linkLength;
        in.peek();
        return true;
    }

    /** Notes that this member's value ended here, and that the cursor is now on that of another. */
    @SuppressWarnings("ReferenceEquality")
    void link(Member next, JsonCursor in, int from) {
        // Where names come in no order, no link is worth making. No word under an empty mask equals 1.
        headMask = 0;
        head = 1;
        if (next != successor) {
            successor = next;
        } else if (in.at - from <= MAX_LINK_BYTES) {
            linkLength = in.at - from;
            link = link.length > 0 ? link : new byte[MAX_LINK_BYTES];
            for (int i = 0; i < Math.max(linkLength, 2 * Long.BYTES); i += Long.BYTES) {
                Words.putLong(link, i, word(in.bytes, from, linkLength, i));
            }
            head = Words.getLong(link, 0);
            headMask = Words.mask(linkLength);
            second = Words.getLong(link, Long.BYTES);
            secondMask = Words.mask(Math.max(0, linkLength - Long.BYTES));
        }
    }

    /** Whether these bytes of a padded array are this name. */
    boolean isNamed(byte[] text, int from, int textLength) {
        if (textLength != length) {
            return false;
        }
        long difference = (word(text, from, length, 0) ^ Words.getLong(name, 0))
                | (word(text, from, length, Long.BYTES) ^ Words.getLong(name, Long.BYTES));
        for (int i = 2 * Long.BYTES; i < length; i += Long.BYTES) {
            difference |= word(text, from, length, i) ^ Words.getLong(name, i);
        }
        return difference == 0;
    }
}
