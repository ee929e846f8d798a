package dev.weir.sql;

import dev.weir.table.ledger.Environment;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Random;

/** The system's time, plus all that has been skipped or slept. */
public final class HastyClock extends Clock {
    private volatile Duration ahead = Duration.ZERO;

    public synchronized void skip(Duration duration) {
        ahead = ahead.plus(duration);
    }

    public Environment environment() {
        return new Environment(this, new Random(), this::skip);
    }

    @Override
    public Instant instant() {
        return Instant.now().plus(ahead);
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
    }
}
