package dev.weir.ingest.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.weir.base.Outage;
import dev.weir.base.WeirException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/** Asks the cluster, once for all tables, which partitions their topics have and whether it answers at all. */
public final class TopicWatch {
    public static final Duration INTERVAL = Duration.ofSeconds(2);

    /** @param topics empty if there is a pattern */
    public record Interest(List<String> topics, Pattern subscription, Runnable wake) {
        /** Its partitions, each with its topic's id. */
        public Map<TopicPartition, String> in(Map<String, Map<TopicPartition, String>> seen) {
            Map<TopicPartition, String> ids = new HashMap<>();
            among(seen.keySet()).forEach(topic -> ids.putAll(requireNonNull(seen.get(topic))));
            return ids;
        }

        private Stream<String> among(Set<String> names) {
            return topics.isEmpty()
                    ? names.stream().filter(subscription.asMatchPredicate())
                    : topics.stream().filter(names::contains);
        }

        private boolean isMet(Set<String> names) {
            return topics.isEmpty() ? among(names).findAny().isPresent() : names.containsAll(topics);
        }
    }

    private final KafkaAccess kafka;
    private final Clock clock;
    private final long maxAgeMillis;
    private final Set<Interest> interests = ConcurrentHashMap.newKeySet();
    private final Outage outage = new Outage("ingest", INTERVAL);
    private volatile Map<String, Map<TopicPartition, String>> seen = Map.of();
    private long seenMillis;

    public TopicWatch(KafkaAccess kafka, Clock clock, Duration maxAge) {
        this.kafka = kafka;
        this.clock = clock;
        this.maxAgeMillis = maxAge.toMillis();
    }

    public void add(Interest interest) {
        interests.add(interest);
    }

    public void remove(Interest interest) {
        interests.remove(interest);
    }

    /** By topic. Each look at the cluster gives a new map. */
    public Map<String, Map<TopicPartition, String>> seen() {
        return seen;
    }

    public boolean isKafkaDown() {
        return outage.isOn();
    }

    /** Returns how long to rest. */
    public Duration step() {
        try {
            boolean due = clock.millis() - seenMillis >= maxAgeMillis;
            if (due || !interests.stream().allMatch(interest -> interest.isMet(seen.keySet()))) {
                look(due);
            } else {
                kafka.requireAnswer();
            }
            outage.end();
        } catch (KafkaUnavailableException e) {
            outage.failed(e);
        } catch (WeirException e) {
            // Each table meets the refusal itself, and names it.
            LoggerFactory.getLogger(TopicWatch.class).debug("the topics stay as last seen", e);
        }
        return INTERVAL;
    }

    private void look(boolean due) {
        Set<String> all = kafka.topics();
        Set<String> wanted =
                interests.stream().flatMap(interest -> interest.among(all)).collect(toSet());
        Map<String, Map<TopicPartition, String>> before = seen;
        if (due || !wanted.equals(before.keySet())) {
            Map<String, Map<TopicPartition, String>> now = new HashMap<>();
            kafka.partitions(wanted)
                    .forEach((partition, id) -> now.computeIfAbsent(partition.topic(), topic -> new HashMap<>())
                            .put(partition, id));
            seen = now;
            seenMillis = clock.millis();
            if (!now.equals(before)) {
                interests.stream()
                        .filter(interest -> !interest.in(now).equals(interest.in(before)))
                        .forEach(interest -> interest.wake.run());
            }
        }
    }
}
