package dev.weir.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.Parallel;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int FIRST = Integer.getInteger("weir.firstSeed", 0);
    private static final int SEEDS = Integer.getInteger("weir.seeds", 1_000);

    static void forEachSeed(int first, int count, Parallel.Action<Long> task) throws IOException {
        Parallel.forEach(
                LongStream.range(first, first + count).boxed().toList(),
                Runtime.getRuntime().availableProcessors(),
                task);
    }

    @Test
    void thePromisesHoldUnderEverySeed() throws IOException {
        AtomicInteger rewrites = new AtomicInteger();
        AtomicInteger queries = new AtomicInteger();
        AtomicInteger inGaps = new AtomicInteger();
        AtomicInteger purges = new AtomicInteger();
        forEachSeed(FIRST, SEEDS, seed -> {
            int[] counts = Simulation.run(seed);
            rewrites.addAndGet(counts[0]);
            queries.addAndGet(counts[1]);
            inGaps.addAndGet(counts[2]);
            purges.addAndGet(counts[3]);
        });
        System.out.println(SEEDS + " seeds: " + rewrites + " rewrites, " + queries + " queries, " + inGaps
                + " entries in gaps, " + purges + " purges");
        assertThat(rewrites.get())
                .as("a simulation in which nothing happens proves nothing")
                .isGreaterThanOrEqualTo(SEEDS);
        assertThat(inGaps.get()).as("writers that were frozen across a trim").isGreaterThanOrEqualTo(SEEDS / 200);
        assertThat(purges.get()).as("purges").isGreaterThanOrEqualTo(SEEDS / 500);
    }

    @Test
    void aSlowPublishersCopyNeverMeetsItsReplacementInAHomeThatWasEmptiedByHand() {
        assertThat(Simulation.run(4155)[0]).as("rewrites").isPositive();
    }

    @Test
    void aSeedRepeatsItself() {
        for (int seed = 0; seed < 20; seed++) {
            assertThat(Simulation.run(seed)).isEqualTo(Simulation.run(seed));
        }
    }
}
