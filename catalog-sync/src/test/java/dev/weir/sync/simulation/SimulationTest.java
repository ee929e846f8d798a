package dev.weir.sync.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int FIRST = Integer.getInteger("weir.firstSeed", 0);
    private static final int SEEDS = Integer.getInteger("weir.seeds", 2_000);

    @Test
    void thePromisesHoldUnderEverySeed() {
        int rewrites = 0;
        int queries = 0;
        for (int seed = FIRST; seed < FIRST + SEEDS; seed++) {
            int[] counts = Simulation.run(seed);
            rewrites += counts[0];
            queries += counts[1];
        }
        System.out.println(SEEDS + " seeds: " + rewrites + " rewrites, " + queries + " queries");
        assertThat(rewrites)
                .as("a simulation in which nothing happens proves nothing")
                .isGreaterThanOrEqualTo(SEEDS);
    }

    @Test
    void aSeedRepeatsItself() {
        for (int seed = 0; seed < 20; seed++) {
            assertThat(Simulation.run(seed)).isEqualTo(Simulation.run(seed));
        }
    }
}
