package dev.weir.ingest.kafka;

import io.micrometer.core.instrument.binder.kafka.KafkaClientMetrics;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

/** A consumer's totals. Its series for each broker, topic and partition have no bound. */
public final class ConsumerMetrics {
    private ConsumerMetrics() {}

    /**
     * Micrometer must not even see the finer series: once a minute it removes each total that has one, whether or not a
     * filter then denies it.
     */
    public static KafkaClientMetrics of(Consumer<?, ?> consumer) {
        return new KafkaClientMetrics((Consumer<?, ?>) Proxy.newProxyInstance(
                Consumer.class.getClassLoader(),
                new Class<?>[] {Consumer.class},
                (proxy, method, arguments) ->
                        method.getName().equals("metrics") ? totals(consumer) : method.invoke(consumer, arguments)));
    }

    private static Map<MetricName, Metric> totals(Consumer<?, ?> consumer) {
        Map<MetricName, Metric> totals = new HashMap<>(consumer.metrics());
        totals.keySet()
                .removeIf(name -> Stream.of("topic", "partition", "node-id").anyMatch(name.tags()::containsKey));
        return totals;
    }
}
