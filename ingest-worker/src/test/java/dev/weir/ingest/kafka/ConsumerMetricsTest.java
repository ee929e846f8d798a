package dev.weir.ingest.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.kafka.KafkaClientMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Map;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Metrics;
import org.junit.jupiter.api.Test;

class ConsumerMetricsTest {
    @Test
    void aTotalOutlivesTheArrivalOfItsSeriesByTopic() {
        MeterRegistry meters = new SimpleMeterRegistry();
        try (Metrics kafka = new Metrics()) {
            kafka.addMetric(
                    kafka.metricName("bytes-consumed-rate", "consumer-fetch-manager-metrics"), (config, now) -> 7.0);
            kafka.addMetric(
                    kafka.metricName("bytes-consumed-rate", "consumer-fetch-manager-metrics", Map.of("topic", "t")),
                    (config, now) -> 3.0);
            MockConsumer<String, String> consumer = new MockConsumer<>("earliest") {
                @Override
                public synchronized Map<MetricName, ? extends Metric> metrics() {
                    return kafka.metrics();
                }
            };
            try (KafkaClientMetrics metrics = ConsumerMetrics.of(consumer)) {
                metrics.bindTo(meters);

                assertThat(meters.get("kafka.consumer.fetch.manager.bytes.consumed.rate")
                                .gauges())
                        .map(Gauge::value)
                        .containsExactly(7.0);
            }
        }
    }
}
