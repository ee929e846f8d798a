package dev.weir.ingest.landing;

import dev.weir.ingest.kafka.LogRange;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import org.apache.kafka.common.TopicPartition;

/** How far this worker has read one Kafka partition. */
public final class Cursor {
    public final LogRange range;
    /** What the ledger had when reading began. These records are skipped. */
    final OffsetSet landed;

    final long landedEnd;

    long next;
    private int leaderEpoch = -1;
    /** The latest event time read, in a buffer or not. */
    long eventTimeMillis;

    long kafkaTimestampMillis;
    long receivedMillis;
    boolean hasReceived;
    boolean atEnd;
    boolean idle;

    /** Whether its records come through a shuffle: only some of them, in any order, and none that the ledger had. */
    boolean scattered;

    /** For records whose offsets the ledger is not to be told of. */
    static Cursor untracked(long offset) {
        return new Cursor(new LogRange(new TopicPartition("", 0), "", 0, 0, 0), OffsetSet.below(offset), false, 0);
    }

    public static Cursor scattered(Source source) {
        Cursor cursor = new Cursor(
                new LogRange(new TopicPartition(source.topic(), source.partition()), source.topicId(), 0, 0, 0),
                OffsetSet.EMPTY,
                false,
                0);
        cursor.scattered = true;
        return cursor;
    }

    public Cursor(LogRange range, OffsetSet landed, boolean idle, long nowMillis) {
        this.range = range;
        this.landed = landed;
        this.landedEnd = landed.end();
        this.next = landed.floor();
        this.idle = idle;
        this.receivedMillis = nowMillis;
    }

    public long next() {
        return next;
    }

    /** Of the last record read, or 0. */
    public long kafkaTimestampMillis() {
        return kafkaTimestampMillis;
    }

    public void setAtEnd(boolean atEnd) {
        this.atEnd = atEnd;
    }

    /** Before the epoch's first offset can be committed. With an older epoch, Kafka would take that offset for lost. */
    public void noteLeaderEpoch(int epoch) {
        leaderEpoch = Math.max(leaderEpoch, epoch);
    }

    /** These offsets, with the latest event time read. */
    public Source source(OffsetSet offsets) {
        return source(offsets, eventTimeMillis, idle);
    }

    Source source(OffsetSet offsets, long timeMillis, boolean isIdle) {
        return new Source(
                range.partition().topic(),
                range.topicId(),
                range.partition().partition(),
                offsets,
                timeMillis,
                isIdle,
                leaderEpoch);
    }

    void received(long nowMillis) {
        if (!scattered) {
            receivedMillis = nowMillis;
            hasReceived = true;
            idle = false;
        }
    }

    public boolean hasRead() {
        return next > landed.floor();
    }
}
