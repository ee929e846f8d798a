package dev.weir.columnar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.text.Utf8;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class Utf8Test {
    @Test
    void aBadByteCountsAnywhereInTheRangeAndNowhereElse() {
        byte[] bytes = new byte[100];
        for (int to = 3; to < 80; to++) {
            for (int bad = 0; bad < bytes.length; bad++) {
                Arrays.fill(bytes, (byte) 'a');
                bytes[bad] = (byte) 0xFF;
                assertThat(Utf8.isValidPadded(bytes, 3, to))
                        .as("%d of %d", bad, to)
                        .isEqualTo(bad < 3 || bad >= to);
            }
        }
    }
}
