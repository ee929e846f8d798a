package dev.weir.dialect.function.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.WeirException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** For the functions that work on a string's bytes. Impala's strings hold any bytes, and those here only UTF-8. */
public final class StringBytes {
    private StringBytes() {}

    public static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    /** @param problem the message if the bytes are not UTF-8 */
    static String text(byte[] bytes, int length, String problem) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, 0, length)).toString();
        } catch (CharacterCodingException e) {
            throw new WeirException(problem);
        }
    }
}
