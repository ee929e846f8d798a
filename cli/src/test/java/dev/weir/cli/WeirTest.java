package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class WeirTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(String... arguments) {
        return Weir.run(arguments, new PrintWriter(out), new PrintWriter(err));
    }

    static Stream<String> commands() {
        return Weir.tree().getSubcommands().keySet().stream().filter(name -> !name.matches("demo|sandbox"));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandHasHelpWithAnExample(String command) {
        assertThat(run(command, "--help")).isZero();
        assertThat(out.toString()).contains("--config", "--json").containsPattern("Example:\\s+.*weir " + command);
    }

    @Test
    void aMisspeltCommandOrOptionIsBadUsage() {
        assertThat(run("ingset")).isEqualTo(2);
        assertThat(run("ingest", "--until-caugth-up")).isEqualTo(2);
        assertThat(err.toString()).contains("did you mean ingest?", "--until-caught-up");
    }

    @Test
    void commonOptionsMayComeFirst() {
        assertThat(run("--json", "-c", "absent.yaml", "status")).isEqualTo(2);
        assertThat(err.toString()).contains("there is no config file absent.yaml");
    }

    @ParameterizedTest
    @CsvSource({"a b, 1, -, is not a topic's name", "a, 0, -, --partitions is at least 1", "a, 1, ., . is a directory"})
    void produceNamesAWrongArgument(String topic, String partitions, String file, String message) {
        assertThat(run("produce", "--topic", topic, "--partitions", partitions, file))
                .isEqualTo(2);
        assertThat(err.toString()).contains(message);
    }

    @Test
    void bashCompletesCommandsAndOptions() throws Exception {
        assertThat(run("completion")).isZero();
        Process bash = new ProcessBuilder("bash").start();
        try (Writer in = bash.outputWriter(UTF_8)) {
            in.write(
                    out
                            + "\nCOMP_WORDS=(weir ingest --un); COMP_CWORD=2; COMP_LINE='weir ingest --un'; _complete_weir; echo ${COMPREPLY[@]}\n");
        }
        assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8)).isEqualTo("--until-caught-up\n");
    }
}
