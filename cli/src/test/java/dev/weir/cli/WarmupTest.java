package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThatCode;

import org.junit.jupiter.api.Test;

class WarmupTest {
    /** The launcher would hide a failure, and every command would start a second later. */
    @Test
    void runsToItsEnd() {
        assertThatCode(Warmup::exercise).doesNotThrowAnyException();
    }
}
