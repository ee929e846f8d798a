package dev.weir.ingest.fetch;

import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** One table's place in one Kafka partition. */
final class Tap {
    final Inbox inbox;
    final long goal;
    /** The first offset that the inbox has not been given. */
    long next;
    /** The first offset that the table has not taken from the inbox. */
    long taken;
    /** The leader epoch of the record before {@link #next}, or -1. */
    int epoch;

    Tap(Inbox inbox, OffsetAndMetadata from, long goal) {
        this.inbox = inbox;
        this.goal = goal;
        this.next = from.offset();
        this.taken = next;
        this.epoch = from.leaderEpoch().orElse(-1);
    }

    boolean isOpen() {
        return next < goal && inbox.isServed();
    }

    /** With the epoch, a consumer asks the broker whether the log has diverged below the offset. */
    OffsetAndMetadata position() {
        return new OffsetAndMetadata(next, epoch < 0 ? Optional.empty() : Optional.of(epoch), "");
    }
}
