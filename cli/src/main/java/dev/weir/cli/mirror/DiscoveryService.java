package dev.weir.cli.mirror;

import dev.weir.base.ServiceLoop;
import dev.weir.ingest.IngestWorker;
import dev.weir.ingest.feed.TableFeed;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a worker the tables that {@link Discovery} finds, and reports the topics that it refuses. */
public final class DiscoveryService {
    private static final Logger LOG = LoggerFactory.getLogger(DiscoveryService.class);
    private static final Duration SHORTEST_REST = Duration.ofSeconds(1);
    private static final Duration LONGEST_REST = Duration.ofSeconds(10);
    /** A look costs more with each topic of the cluster. */
    private static final int REST_PER_WORK = 500;

    private final Discovery discovery;
    private final IngestWorker worker;
    private final MultiGauge stopped;
    private final ServiceLoop loop = new ServiceLoop("the search for new topics", LONGEST_REST);
    private final Queue<TableFeed> unadded = new ArrayDeque<>();
    private volatile Map<String, String> refusals = Map.of();
    private boolean looked;

    public DiscoveryService(Discovery discovery, IngestWorker worker, MeterRegistry meters) {
        this.discovery = discovery;
        this.worker = worker;
        this.stopped = MultiGauge.builder("weir.table.stopped")
                .description("1 once a table has stopped")
                .register(meters);
    }

    /** Returns how many tables it added. */
    public int look() throws IOException {
        discovery.look(unadded::add);
        int added = unadded.size();
        for (; !unadded.isEmpty(); unadded.remove()) {
            worker.add(unadded.element());
        }
        Map<String, String> now = Map.copyOf(discovery.refusals());
        discovery.refusals().forEach((topic, why) -> {
            if (!why.equals(refusals.get(topic))) {
                LOG.error("topic {}: {}", topic, why);
            }
        });
        stopped.register(now.keySet().stream()
                .<MultiGauge.Row<?>>map(topic -> MultiGauge.Row.of(Tags.of("table", "topic " + topic), 1))
                .toList());
        refusals = now;
        if (!looked) {
            discovery.entriesWithNoTopic().forEach(entry -> LOG.warn("{}: no topic matches yet", entry));
            looked = true;
        }
        return added;
    }

    public boolean hasRefusals() {
        return !refusals.isEmpty();
    }

    /** Looks until {@link #stop}. */
    public void run() {
        loop.run(() -> {
            long start = System.nanoTime();
            long rest = look() > 0 ? 0 : (System.nanoTime() - start) * REST_PER_WORK;
            return Duration.ofNanos(Math.max(SHORTEST_REST.toNanos(), Math.min(LONGEST_REST.toNanos(), rest)));
        });
    }

    public void stop() {
        loop.stop();
    }
}
