package dev.weir.ingest.intake;

import dev.weir.ingest.fetch.Fetcher;
import dev.weir.ingest.group.Membership;
import dev.weir.ingest.kafka.ClientLoop;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.TopicWatch;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The Kafka clients that serve all of a worker's tables. */
public record SharedClients(WorkerSettings settings, Fetcher fetcher, Membership membership, TopicWatch watch) {
    /** A job has no freshness to keep, and tables that stay level share their decoding. */
    private static final Duration PATIENCE_OF_A_JOB = Duration.ofSeconds(5);

    private static final Duration PATIENCE = Duration.ofSeconds(1);

    /** @param warehouse its location, which names the workers' group */
    public static SharedClients of(WorkerSettings settings, String warehouse, Clock clock) {
        KafkaAccess kafka = settings.kafka();
        Map<String, String> user = kafka.properties();
        Map<String, String> defaults = ConsumerDefaults.of(user, settings.budget(), 1);
        // A fetch returns with the first record, so a longer wait only spares a worker with many idle partitions.
        defaults.put("fetch.max.wait.ms", Integer.toString(Math.max(500, Math.min(2000, 2 * settings.tables()))));
        boolean job = settings.untilCaughtUp();
        return new SharedClients(
                settings,
                new Fetcher(
                        kafka,
                        defaults,
                        job ? null : settings.meters(),
                        settings.budget(),
                        clock,
                        job ? PATIENCE_OF_A_JOB : PATIENCE),
                new Membership(kafka, defaults, ConsumerDefaults.workers(user, warehouse), clock, Intake.FLUSH_LIMIT),
                new TopicWatch(kafka, clock, ConsumerDefaults.metadataMaxAge(user)));
    }

    public List<ClientLoop> loops() {
        return Stream.<ClientLoop>concat(Stream.of(membership), fetcher.pollers().stream())
                .toList();
    }
}
