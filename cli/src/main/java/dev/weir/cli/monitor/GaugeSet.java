package dev.weir.cli.monitor;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Several gauges for each of some subjects. New figures for a subject register nothing. For one thread. */
final class GaugeSet<T> {
    private record Metric<T>(String name, String help, ToLongFunction<T> value) {}

    private record Subject<T>(AtomicReference<T> figures, List<Gauge> gauges) {}

    private final MeterRegistry meters;
    private final String label;
    private final List<Metric<T>> metrics = new ArrayList<>();
    private final Map<String, Subject<T>> subjects = new HashMap<>();

    GaugeSet(MeterRegistry meters, String label) {
        this.meters = meters;
        this.label = label;
    }

    void add(String name, String help, ToLongFunction<T> value) {
        metrics.add(new Metric<>(name, help, value));
    }

    boolean has(String name) {
        return subjects.containsKey(name);
    }

    /** @param figures null to remove the subject */
    void put(String name, @Nullable T figures) {
        Subject<T> subject = figures == null ? subjects.remove(name) : subjects.get(name);
        if (subject != null && figures == null) {
            subject.gauges.forEach(meters::remove);
        } else if (subject != null) {
            subject.figures.set(figures);
        } else if (figures != null) {
            AtomicReference<T> latest = new AtomicReference<>(figures);
            List<Gauge> gauges = metrics.stream()
                    .map(metric -> Gauge.builder(metric.name, () -> metric.value.applyAsLong(latest.get()))
                            .description(metric.help)
                            .tag(label, name)
                            .register(meters))
                    .toList();
            subjects.put(name, new Subject<>(latest, gauges));
        }
    }

    void removeIf(Predicate<String> gone) {
        subjects.keySet().stream().filter(gone).toList().forEach(name -> put(name, null));
    }
}
