package dev.weir.table.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionPathTest {
    private static String path(String value) {
        return PartitionPath.of(List.of("p"), Collections.singletonList(value));
    }

    @ParameterizedTest
    @CsvSource({
        "a,p=a",
        "a/,p=a%2F",
        "a/b,p=a%2Fb",
        "k=v,p=k%3Dv",
        "5%,p=5%25",
        "a b,p=a b",
        "..,p=..",
        "é+},p=é+}",
        "'',p=__HIVE_DEFAULT_PARTITION__",
        ",p=__HIVE_DEFAULT_PARTITION__"
    })
    void escapesAsHiveDoes(String value, String expected) {
        assertThat(path(value)).isEqualTo(expected);
    }

    @Test
    void anyTextComesBackAndStaysInOneDirectory() {
        Random random = new Random(1);
        String alphabet = "%25Ff/=\\\n\0 .aé中";
        for (int i = 0; i < 5_000; i++) {
            String value = random.ints(1 + random.nextInt(8), 0, alphabet.length())
                    .mapToObj(at -> alphabet.substring(at, at + 1))
                    .collect(Collectors.joining());
            assertThat(path(value)).doesNotContain("/", "\0");
            assertThat(PartitionPath.values(path(value))).containsExactly(value);
        }
    }

    @Test
    void refusesWhatCannotBeADirectory() {
        assertThatThrownBy(() -> path("/".repeat(90))).hasMessageContaining("too long");
        assertThatThrownBy(() -> path(PartitionPath.NULL_VALUE)).hasMessageContaining("reads as null");
    }
}
