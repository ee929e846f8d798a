package dev.weir.dialect.batch.kernel;

import static dev.weir.columnar.batch.ByteHeap.length;
import static dev.weir.columnar.batch.ByteHeap.start;
import static dev.weir.dialect.batch.kernel.Operation.strict;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.type.Primitive;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/** Functions of strings, on their UTF-8 bytes. */
final class Texts {
    private static final int CASE_BIT = 0x20;

    private Texts() {}

    /** @param from the first of the 26 letters that change their case. Text that is not ASCII is declined. */
    static Kernel flipCase(Kernel text, char from) {
        return strict(Primitive.STRING, List.of(text), (pass, row, in, out) -> {
            long slice = out.heap.append(in[0].heap, in[0].values[row]);
            byte[] bytes = out.heap.bytes;
            int all = 0;
            for (int at = start(slice), end = at + length(slice); at < end; at++) {
                int next = bytes[at];
                all |= next;
                bytes[at] = (byte) (next >= from && next < from + 26 ? next ^ CASE_BIT : next);
            }
            return all < 0 ? pass.decline(row) : slice;
        });
    }

    static Kernel characters(Kernel text) {
        return strict(Primitive.INT, List.of(text), (pass, row, in, out) -> {
            long slice = in[0].values[row];
            int count = 0;
            for (int at = start(slice), end = at + length(slice); at < end; at++) {
                count += (in[0].heap.bytes[at] & 0xC0) == 0x80 ? 0 : 1;
            }
            return count;
        });
    }

    static Kernel concat(List<Kernel> parts) {
        return strict(Primitive.STRING, parts, (pass, row, in, out) -> {
            int start = out.heap.size;
            for (LeafVector part : in) {
                out.heap.append(part.heap, part.values[row]);
            }
            return ByteHeap.slice(start, out.heap.size - start);
        });
    }

    static Kernel digest(Kernel text, String algorithm) {
        MessageDigest digest = DigestUtils.getDigest(algorithm);
        return strict(Primitive.STRING, List.of(text), (pass, row, in, out) -> {
            long slice = in[0].values[row];
            digest.update(in[0].heap.bytes, start(slice), length(slice));
            return out.heap.append(HexFormat.of().formatHex(digest.digest()).getBytes(US_ASCII));
        });
    }

    /** For a pattern whose only special character is {@code %}. */
    static Kernel like(Kernel text, String pattern) {
        Unsupported.unless(pattern.indexOf('_') < 0 && pattern.indexOf('\\') < 0);
        byte[][] parts = Arrays.stream(pattern.split("%", -1))
                .map(part -> part.getBytes(UTF_8))
                .toArray(byte[][]::new);
        return strict(
                Primitive.BOOLEAN,
                List.of(text),
                (pass, row, in, out) -> matches(in[0].heap.bytes, in[0].values[row], parts) ? 1 : 0);
    }

    private static boolean matches(byte[] bytes, long slice, byte[][] parts) {
        byte[] last = parts[parts.length - 1];
        int at = start(slice);
        int end = at + length(slice) - last.length;
        if (end < at || !isAt(bytes, end, last)) {
            return false;
        }
        for (int i = 0; i < parts.length - 1; i++) {
            byte[] part = parts[i];
            int latest = i == 0 ? Math.min(at, end - part.length) : end - part.length;
            while (at <= latest && !isAt(bytes, at, part)) {
                at++;
            }
            if (at > latest) {
                return false;
            }
            at += part.length;
        }
        return parts.length > 1 || at == end;
    }

    private static boolean isAt(byte[] bytes, int at, byte[] part) {
        return part.length == 0
                || (bytes[at] == part[0] && Arrays.equals(bytes, at, at + part.length, part, 0, part.length));
    }
}
