package dev.weir.cli.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import dev.weir.cli.config.TableEntries.Candidate;
import dev.weir.cli.config.TableEntries.Open;
import dev.weir.ingest.kafka.FirstRecords;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.keyed.TopicProbe;
import dev.weir.ingest.keyed.TopicProbe.Finding;
import dev.weir.ingest.keyed.TopicProbe.Unusable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the first records of topics show. A topic that has shown nothing of use is read again once it has grown. */
final class Findings {
    private static final int MOST_RECORDS = 1000;

    private final KafkaAccess kafka;
    private final Map<Candidate, Finding> found = new HashMap<>();
    private final Map<String, Long> readAtSize = new HashMap<>();
    private final Map<Open, TopicProbe> probes = new HashMap<>();

    Findings(KafkaAccess kafka) {
        this.kafka = kafka;
    }

    /** Null while the topic has no record that tells. */
    @Nullable
    Finding of(Candidate candidate) {
        return found.get(candidate);
    }

    void keepOnly(Set<String> topics) {
        found.keySet().removeIf(candidate -> !topics.contains(candidate.topic()));
        readAtSize.keySet().retainAll(topics);
    }

    void read(List<Candidate> candidates) {
        Map<String, List<Candidate>> undecided =
                candidates.stream().filter(each -> !isDecided(each)).collect(groupingBy(Candidate::topic));
        List<LogRange> ranges = undecided.isEmpty() ? List.of() : kafka.ranges(undecided.keySet());
        Map<String, Long> grown =
                ranges.stream().collect(groupingBy(range -> range.partition().topic(), summingLong(LogRange::end)));
        grown.entrySet().removeIf(size -> size.getValue().equals(readAtSize.get(size.getKey())));
        grown.keySet().forEach(topic -> requireNonNull(undecided.get(topic)).forEach(found::remove));
        Map<String, Integer> records = new HashMap<>();
        Map<String, String> failures = FirstRecords.read(
                kafka,
                ranges.stream()
                        .filter(range -> grown.containsKey(range.partition().topic()))
                        .toList(),
                payload -> examine(requireNonNull(undecided.get(payload.topic())), payload)
                        || (payload.length() > 0 && records.merge(payload.topic(), 1, Integer::sum) >= MOST_RECORDS));
        failures.forEach((topic, why) -> requireNonNull(undecided.get(topic))
                .forEach(candidate -> found.putIfAbsent(candidate, new Unusable(why))));
        grown.keySet().removeAll(failures.keySet());
        readAtSize.putAll(grown);
    }

    private boolean examine(List<Candidate> candidates, RecordPayload payload) {
        for (Candidate candidate : candidates) {
            Finding finding = isDecided(candidate)
                    ? null
                    : probes.computeIfAbsent(candidate.entry(), Open::newProbe).examine(payload);
            if (finding != null) {
                found.put(candidate, finding);
            }
        }
        return candidates.stream().allMatch(this::isDecided);
    }

    private boolean isDecided(Candidate candidate) {
        return found.containsKey(candidate) && !(found.get(candidate) instanceof Unusable);
    }
}
