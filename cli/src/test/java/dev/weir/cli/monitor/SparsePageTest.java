package dev.weir.cli.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import org.junit.jupiter.api.Test;

class SparsePageTest {
    private static String page(int tables) {
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        GaugeSet<Integer> gauges = new GaugeSet<>(meters, "table");
        gauges.add("weir.sync.lag", "Lag", number -> number == 7 ? 10 : 0);
        gauges.add("weir.table.rows", "Rows", number -> 0);
        for (int i = 0; i < tables; i++) {
            gauges.put("t" + i, i);
        }
        return meters.scrape();
    }

    @Test
    void thePageOfFewTablesIsWhole() {
        assertThat(SparsePage.of(page(100))).isEqualTo(page(100));
    }

    @Test
    void thatOfManyLeavesOutZerosThatSayNothing() {
        String page = SparsePage.of(page(101));
        assertThat(page.lines().filter(line -> line.startsWith("weir_sync")))
                .containsExactly("weir_sync_lag{table=\"t7\"} 10.0");
        assertThat(page.lines().filter(line -> line.startsWith("weir_table_rows")))
                .hasSize(101);
    }
}
