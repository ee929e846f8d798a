package dev.weir.ingest.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LanesTest {
    private static final Duration MAX_AGE = Duration.ofMinutes(1);

    @Test
    void aPartitionHasAsManyLanesAsItFillsAndWorkersAgreeOnThem() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            int count = 1 + random.nextInt(16);
            int rowsPerFile = 4 * Lanes.RUN + random.nextInt(200);
            Map<String, Integer> rows = new HashMap<>();
            List<String> records = new ArrayList<>();
            for (int i = random.nextInt(8); i >= 0; i--) {
                String partition = "dt=" + random.nextLong();
                rows.put(partition, 1 + random.nextInt(rowsPerFile * (random.nextBoolean() ? 1 : 20)));
                records.addAll(Collections.nCopies(rows.get(partition), partition));
            }
            Map<String, Map<Integer, Integer>> one = secondWindow(count, rowsPerFile, records, random);
            Map<String, Map<Integer, Integer>> other = secondWindow(count, rowsPerFile, records, random);
            for (String partition : rows.keySet()) {
                int fills = Math.max(1, Math.min(count, rows.get(partition) / rowsPerFile));
                Map<Integer, Integer> lanes = one.get(partition);
                assertThat(lanes.keySet())
                        .as("seed %d", seed)
                        .hasSize(fills)
                        .isEqualTo(other.get(partition).keySet())
                        .allMatch(lane -> lane >= 0 && lane < count);
                assertThat(Collections.max(lanes.values()) - Collections.min(lanes.values()))
                        .isLessThanOrEqualTo(Lanes.RUN);
                // Neighbours, which round-robin assignment gives to different writers.
                assertThat(lanes.keySet().stream()
                                .filter(lane -> !lanes.containsKey((lane + 1) % count))
                                .count())
                        .isLessThanOrEqualTo(1);
            }
        }
    }

    /** Rows by partition and lane, once a worker has seen one window's traffic. */
    private static Map<String, Map<Integer, Integer>> secondWindow(
            int count, int rowsPerFile, List<String> records, Random random) {
        Lanes lanes = new Lanes(count, MAX_AGE);
        long start = 1_000_000L + random.nextInt(1_000_000);
        Map<String, Map<Integer, Integer>> chosen = new HashMap<>();
        for (int window = 0; window < 2; window++) {
            chosen.clear();
            Collections.shuffle(records, random);
            for (int i = 0; i < records.size(); i++) {
                long now = start + MAX_AGE.toMillis() * window + MAX_AGE.toMillis() * i / records.size();
                chosen.computeIfAbsent(records.get(i), key -> new HashMap<>())
                        .merge(lanes.choose(records.get(i), 1.000001 / rowsPerFile, now), 1, Integer::sum);
            }
        }
        return chosen;
    }

    @Test
    void aPartitionThatFallsQuietGoesBackToOneLane() {
        Lanes lanes = new Lanes(8, MAX_AGE);
        int first = lanes.choose("dt=1", 0.001, 0);
        assertThat(IntStream.range(0, 20_000)
                        .map(row -> lanes.choose("dt=1", 0.001, 1))
                        .distinct())
                .hasSize(8);
        assertThat(lanes.widest()).isEqualTo(8);
        assertThat(IntStream.range(0, 1000)
                        .map(row -> lanes.choose("dt=1", 0.001, 2 * MAX_AGE.toMillis()))
                        .distinct())
                .containsExactly(first);
    }

    @Test
    void quietPartitionsShareTheLanesEvenly() {
        Lanes lanes = new Lanes(12, MAX_AGE);
        Map<Integer, Long> partitions = IntStream.range(0, 1200)
                .mapToObj(day -> lanes.choose("dt=" + LocalDate.ofEpochDay(day), 0, 0))
                .collect(Collectors.groupingBy(lane -> lane, Collectors.counting()));
        assertThat(partitions.values()).hasSize(12).allMatch(count -> count > 70 && count < 130);
    }
}
