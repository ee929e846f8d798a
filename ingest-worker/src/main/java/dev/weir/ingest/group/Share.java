package dev.weir.ingest.group;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * One worker's part of a table. Every worker that has the table works out the same owner for each Kafka partition, and
 * tables that have the same workers give a partition to the same one, so that they can share its poll.
 *
 * @param team all workers that have the table, in order
 * @param clear whether all of them have let go of what is no longer theirs. Until then none takes anything new.
 */
public record Share(long worker, List<Long> team, boolean clear) {
    public static final Share WHOLE = new Share(0, List.of(0L), true);

    /** A topic's partitions go round the team, in an order that other workers' coming and going leaves alone. */
    public boolean owns(TopicPartition partition) {
        long own = lot(worker, partition.topic());
        long place = team.stream()
                .filter(other -> lot(other, partition.topic()) < own)
                .count();
        return place == partition.partition() % team.size();
    }

    private static long lot(long worker, String topic) {
        return Roster.hash(worker + " " + topic);
    }

    /** Tells this team from others. Never 0. */
    int signature() {
        return team.hashCode() | 1;
    }
}
