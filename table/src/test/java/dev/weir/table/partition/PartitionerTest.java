package dev.weir.table.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.type.StructType;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionerTest {
    private static final StructType COLUMNS = StructType.parse("ts:timestamp,name:string,n:bigint");

    private static TableDefinition definition(String zone, String... expressions) {
        return new TableDefinition(
                COLUMNS,
                IntStream.range(0, expressions.length)
                        .mapToObj(i -> PartitionKey.parse("k" + i, expressions[i]))
                        .toList(),
                ZoneId.of(zone),
                Map.of());
    }

    private static String[] split(TableDefinition definition, Batch batch) {
        String[] paths = new String[batch.size];
        for (Partitioner.Group group : new Partitioner(definition).split(batch)) {
            for (int i = group.from(); i < group.to(); i++) {
                paths[group.rows()[i]] = group.refusal() == null ? group.partition() : group.refusal();
            }
        }
        return paths;
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Europe/Berlin", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Sao_Paulo"})
    void agreesWithJavaTimeAndEndsAfterItsRows(String zone) {
        Random random = new Random(zone.hashCode());
        TableDefinition definition = definition(zone, "hour(ts)", "name", "bucket(7, n)");
        Batch batch = new Batch(COLUMNS);
        List<String> expected = new ArrayList<>();
        List<Instant> times = new ArrayList<>();
        for (int row = 0; row < 4_000; row++) {
            ZoneOffsetTransition change = ZoneId.of(zone)
                    .getRules()
                    .nextTransition(Instant.ofEpochSecond(random.nextLong(400_000_000, 1_700_000_000)));
            Instant time =
                    (change == null ? Instant.EPOCH : change.getInstant()).plusSeconds(random.nextInt(-7_200, 7_200));
            String name = random.nextInt(9) == 0 ? null : "a/é".repeat(random.nextInt(4));
            long n = random.nextLong();
            JavaValues.addRow(batch, Arrays.asList(time, name, n));
            CRC32 crc = new CRC32();
            crc.update(Long.toString(n).getBytes(StandardCharsets.UTF_8));
            times.add(time);
            expected.add(PartitionPath.of(
                    List.of("k0", "k1", "k2"),
                    Arrays.asList(
                            DateTimeFormatter.ofPattern("uuuu-MM-dd-HH").format(time.atZone(ZoneId.of(zone))),
                            name,
                            Long.toString(crc.getValue() % 7))));
        }
        assertThat(Arrays.asList(split(definition, batch))).isEqualTo(expected);
        PartitionTime ends = new PartitionTime(definition);
        for (int row = 0; row < times.size(); row++) {
            assertThat(Duration.between(times.get(row), ends.endOf(expected.get(row))))
                    .as(expected.get(row))
                    .isPositive()
                    .isLessThanOrEqualTo(Duration.ofHours(2));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "year(ts)|k0=2024|2024-12-31T23:00:00Z",
                "month(ts)|k0=2024-02|2024-02-29T23:00:00Z",
                "day(ts)|k0=2024-02-28|2024-02-28T23:00:00Z",
                "year(ts);format(ts, 'MM');format(ts, 'dd')|k0=2024/k1=02/k2=28|2024-02-28T23:00:00Z",
                "format(ts, 'MM')|k0=02|"
            })
    void timeKeysAndTheirEnds(String expressions, String path, Instant end) {
        TableDefinition definition = definition("Europe/Berlin", expressions.split(";"));
        Batch batch = new Batch(COLUMNS);
        JavaValues.addRow(batch, Arrays.asList(Instant.parse("2024-02-27T23:30:00Z"), null, null));
        assertThat(split(definition, batch)).containsExactly(path);
        assertThat(new PartitionTime(definition).endOf(path)).isEqualTo(end);
    }

    @Test
    void aRowWithNoPossiblePartitionHoldsBackNoOther() {
        Batch batch = new Batch(COLUMNS);
        JavaValues.addRow(batch, Arrays.asList(null, "x".repeat(300), null));
        JavaValues.addRow(batch, Arrays.asList(null, "x", null));
        String[] paths = split(definition("UTC", "name"), batch);
        assertThat(paths[0]).contains("too long");
        assertThat(paths[1]).isEqualTo("k0=x");
    }
}
