package dev.weir.ingest.landing;

import dev.weir.ingest.kafka.LogRange;
import dev.weir.table.ledger.OffsetSet;

/** How far this worker has read one Kafka partition. */
public final class Cursor {
    public final LogRange range;
    /** What the ledger had when reading began. These records are skipped. */
    final OffsetSet landed;

    final long landedEnd;

    long next;
    int leaderEpoch = -1;
    /** The latest event time read, in a buffer or not. */
    long eventTimeMillis;

    long kafkaTimestampMillis;
    long receivedMillis;
    boolean atEnd;
    boolean idle;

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

    public boolean hasRead() {
        return next > landed.floor();
    }
}
