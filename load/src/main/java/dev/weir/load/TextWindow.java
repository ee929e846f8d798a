package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.text.Utf8;
import dev.weir.formats.Limits;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.List;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** A text file as UTF-8, through a window that holds the record in hand. A line feed always follows its last byte. */
final class TextWindow implements Closeable {
    private static final int READ_BYTES = 64 << 10;

    /** What is unread lies from {@link #at} up to {@link #limit}. {@link #more} moves it. */
    byte[] bytes;

    int at;
    int limit;
    /** The number of the line at {@link #at}. */
    long line = 1;

    /** Null in a block, which has all its text. */
    private final @Nullable InputStream in;

    private long readBytes;

    /** A block, for {@link #cutInto}. */
    TextWindow() {
        in = null;
        bytes = new byte[] {'\n'};
    }

    /** A byte-order mark overrides the encoding. Bytes that are not in another throw a {@link CharacterCodingException}. */
    TextWindow(Sources.Found file, Charset encoding) throws IOException {
        BOMInputStream stored = BOMInputStream.builder()
                .setInputStream(file.open())
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get();
        Charset charset = stored.hasBOM() ? Charset.forName(stored.getBOMCharsetName()) : encoding;
        in = charset.equals(UTF_8)
                ? stored
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(stored, charset.newDecoder()))
                        .setCharset(UTF_8)
                        .get();
        bytes = new byte[2 * READ_BYTES];
        bytes[0] = '\n';
    }

    /** Reads on, or returns false at the end. It doubles what it holds, so that scanning a record again stays cheap. */
    boolean more() throws IOException {
        if (in == null) {
            return false;
        }
        int held = limit - at;
        if (held > Limits.RECORD_BYTES) {
            throw new WeirException("the record that starts in line " + line + " has more than " + Limits.RECORD_BYTES
                    + " bytes; look for a quote or a bracket that is not closed");
        }
        int wanted = Math.max(READ_BYTES, held);
        byte[] target = held + wanted < bytes.length ? bytes : new byte[held + wanted + 1];
        System.arraycopy(bytes, at, target, 0, held);
        bytes = target;
        at = 0;
        limit = held + in.readNBytes(bytes, held, wanted);
        bytes[limit] = '\n';
        readBytes += limit - held;
        return limit > held;
    }

    /** How many bytes lie before {@link #at}. */
    long position() {
        return readBytes - (limit - at);
    }

    /** Moves the next whole lines, of at most so many bytes, to a block that counts lines from 0. False if there are none. */
    boolean cutInto(TextWindow block, int maxBytes) throws IOException {
        byte[] text = block.bytes.length > maxBytes ? block.bytes : new byte[maxBytes + maxBytes / 8 + 1];
        int held = Math.min(maxBytes, limit - at);
        System.arraycopy(bytes, at, text, 0, held);
        at += held;
        int read = requireNonNull(in).readNBytes(text, held, maxBytes - held);
        readBytes += read;
        int end = held + read;
        while (end > 0 && text[end - 1] != '\n') {
            end--;
        }
        unread(text, end, held + read);
        text[end] = '\n';
        block.bytes = text;
        block.at = 0;
        block.limit = end;
        block.line = 0;
        return end > 0;
    }

    /** Puts what is unread of the last blocks before its own text. */
    void takeBack(List<TextWindow> blocks) {
        for (int i = blocks.size() - 1; i >= 0; i--) {
            unread(blocks.get(i).bytes, blocks.get(i).at, blocks.get(i).limit);
        }
    }

    private void unread(byte[] text, int from, int to) {
        int count = to - from;
        if (count > at) {
            int held = limit - at;
            byte[] target = count + held < bytes.length ? bytes : new byte[count + held + 1];
            System.arraycopy(bytes, at, target, count, held + 1);
            bytes = target;
            at = count;
            limit = count + held;
        }
        at -= count;
        System.arraycopy(text, from, bytes, at, count);
    }

    /** The unsigned byte this far ahead, or -1 past the end. */
    int peek(int ahead) throws IOException {
        while (at + ahead >= limit) {
            if (!more()) {
                return -1;
            }
        }
        return bytes[at + ahead] & 0xFF;
    }

    /** The bytes up to the next line break, which are then all in the window. */
    int lineLength() throws IOException {
        int length = 0;
        do {
            byte[] text = bytes;
            int end = at + length;
            while (end + Long.BYTES <= limit && !hasControlByte(Words.getLong(text, end))) {
                end += Long.BYTES;
            }
            while (text[end] != '\n' && text[end] != '\r') {
                end++;
            }
            length = end - at;
        } while (at + length == limit && more());
        return length;
    }

    private static boolean hasControlByte(long word) {
        return ((word - 0x0E0E0E0E0E0E0E0EL) & ~word & Utf8.HIGH_BITS) != 0;
    }

    /** Moves over this many bytes, and then over the line break that follows them, if any. */
    void endLine(int length) throws IOException {
        at += length;
        int breakBytes = peek(0) < 0 ? 0 : peek(0) == '\r' && peek(1) == '\n' ? 2 : 1;
        at += breakBytes;
        line++;
    }

    @Override
    public void close() throws IOException {
        requireNonNull(in).close();
    }
}
