package dev.weir.formats.value;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** Finds the offset of wall-clock times in one zone, and remembers the stretch between two clock changes. */
final class LocalZone {
    private final ZoneId zone;
    private long from = Long.MAX_VALUE;
    private long until;
    private int offsetSeconds;

    LocalZone(ZoneId zone) {
        this.zone = zone;
    }

    ZoneId id() {
        return zone;
    }

    /** A time that the clocks show twice is taken as the first of the two. */
    long toEpochSecond(long localSecond) throws Misfit {
        if (localSecond < from || localSecond >= until) {
            find(localSecond);
        }
        return localSecond - offsetSeconds;
    }

    private void find(long localSecond) throws Misfit {
        ZoneRules rules = zone.getRules();
        LocalDateTime local = LocalDateTime.ofEpochSecond(localSecond, 0, ZoneOffset.UTC);
        ZoneOffsetTransition change = rules.getTransition(local);
        if (change != null && change.isGap()) {
            throw new Misfit("the clocks in " + zone + " skip that time; check time_zone, or write an offset");
        }
        offsetSeconds = rules.getOffset(local).getTotalSeconds();
        Instant instant = Instant.ofEpochSecond(localSecond - offsetSeconds);
        ZoneOffsetTransition previous = rules.previousTransition(instant.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(instant);
        from = previous == null
                ? Long.MIN_VALUE
                : previous.toEpochSecond()
                        + Math.max(offsetSeconds, previous.getOffsetBefore().getTotalSeconds());
        until = next == null ? Long.MAX_VALUE : next.toEpochSecond() + offsetSeconds;
    }
}
