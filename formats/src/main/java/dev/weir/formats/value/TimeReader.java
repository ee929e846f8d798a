package dev.weir.formats.value;

import static dev.weir.formats.value.Epochs.MICROS_PER_DAY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.text.Fit;
import dev.weir.columnar.text.IsoTime;
import dev.weir.columnar.text.Numeral;
import dev.weir.formats.Convention;
import dev.weir.formats.Conventions;
import dev.weir.formats.FieldRules;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Turns text and numbers into the values of one date or timestamp column. */
final class TimeReader {
    private static final int SECONDS_PER_DAY = 86_400;
    private static final long FIRST_MICROS = LocalDate.of(1, 1, 1).toEpochDay() * MICROS_PER_DAY;
    private static final long LAST_MICROS = LocalDate.of(10_000, 1, 1).toEpochDay() * MICROS_PER_DAY - 1;

    /** PostgreSQL's word, or the years, some 290,000 or more away, that its driver puts for it. */
    private static final Pattern INFINITY =
            Pattern.compile("(?i)[-+]?infinity|[-+](29\\d{4}|\\d{7,9})-\\d\\d-\\d\\d.*");

    private static final Map<Convention, TimeUnit> UNITS = new EnumMap<>(Map.of(
            Convention.DAYS, TimeUnit.DAYS,
            Convention.SECONDS, TimeUnit.SECONDS,
            Convention.MILLISECONDS, TimeUnit.MILLISECONDS,
            Convention.MICROSECONDS, TimeUnit.MICROSECONDS,
            Convention.NANOSECONDS, TimeUnit.NANOSECONDS));

    private final String path;
    private final boolean date;
    private final LocalZone zone;
    private final boolean inUtc;
    private final @Nullable TimeUnit declared;
    private final Conventions.Column convention;
    private final IsoTime iso = new IsoTime();
    private final Numeral numeral = new Numeral();

    TimeReader(String path, boolean date, FieldRules rules, Conventions conventions) {
        this.path = path;
        this.date = date;
        this.zone = new LocalZone(rules.timeZone());
        this.inUtc = rules.timeZone().normalized().equals(ZoneOffset.UTC);
        this.declared = rules.epochUnits().get(path);
        this.convention = conventions.column(path);
    }

    long fromText(byte[] bytes, int from, int to) throws Misfit {
        if (iso.read(bytes, from, to)) {
            long localSecond = (long) iso.day * SECONDS_PER_DAY + iso.secondOfDay;
            return date || iso.offsetSeconds == IsoTime.NO_OFFSET
                    ? fromWallClock(localSecond, iso.nanos, zone)
                    : checked(micros(localSecond - iso.offsetSeconds, iso.nanos));
        }
        if (numeral.read(bytes, from, to)) {
            return fromNumeral(numeral);
        }
        if (to - from > SpelledTime.MAX_LENGTH) {
            throw SpelledTime.unknown();
        }
        String text = new String(bytes, from, to - from, UTF_8);
        return INFINITY.matcher(text).matches() ? infinite(text.startsWith("-") ? -1 : 1) : fromSpelling(text);
    }

    /** A count that comes with no unit. */
    long fromInteger(long count) throws Misfit {
        if (declared != null) {
            return fromInstant(count, declared);
        }
        if (isCompact(count)) {
            return fromSpelling(Long.toString(count));
        }
        TimeUnit unit = unitOf(count);
        if (unit == null) {
            return 0;
        }
        Epochs.checkUnit(Epochs.toMicros(count, unit), unit);
        return fromInstant(count, unit);
    }

    /**
     * A count with no unit that Debezium made of a database's column, which has one unit for all its values. Debezium
     * counts a date in days and a zoneless time in anything finer than seconds; so seconds were a number in the database.
     */
    long fromDatabase(long count) throws Misfit {
        TimeUnit unit = declared != null ? declared : date && count == (int) count ? TimeUnit.DAYS : unitOf(count);
        if (unit == null) {
            return 0;
        }
        return unit == TimeUnit.SECONDS ? fromInstant(count, unit) : fromWallClock(count, unit);
    }

    private long fromNumeral(Numeral count) throws Misfit {
        if (count.integerDigits() > 0 && count.scaled(0) == Numeral.TOO_LARGE) {
            throw outOfRange();
        }
        if (count.fractionDigits() == 0) {
            return fromInteger(count.scaled(0));
        }
        TimeUnit unit = declared != null ? declared : unitOf(count.scaled(0));
        if (unit == null) {
            return 0;
        }
        long micros = Epochs.toMicros(count, unit);
        if (declared == null) {
            Epochs.checkUnit(micros, unit);
        }
        return fromMicros(micros);
    }

    /** The column's unit, or null if the record is to wait for one. */
    private @Nullable TimeUnit unitOf(long count) throws Misfit {
        if (convention.settled() == null) {
            if (count == 0 || Epochs.infinity(count, null) != 0) {
                // The same in every unit.
                return TimeUnit.MICROSECONDS;
            }
            TimeUnit plausible = date && Epochs.isPlausibleDay(count) ? TimeUnit.DAYS : Epochs.plausibleUnit(count);
            if (convention.mustWait(plausible == null ? null : Convention.valueOf(plausible.name()))) {
                return null;
            }
        }
        TimeUnit unit = UNITS.get(convention.settled());
        if (unit == null) {
            throw new Misfit(
                    "no unit makes it a time between 1980 and 2200; state the column's epoch unit under epoch_units");
        }
        return unit;
    }

    /** Time since 1970 in UTC. */
    long fromInstant(long count, TimeUnit unit) throws Misfit {
        if (unit == TimeUnit.DAYS) {
            return fromWallClock(count, unit);
        }
        int infinity = Epochs.infinity(count, unit);
        return infinity != 0 ? infinite(infinity) : fromMicros(toMicros(count, unit));
    }

    /** What a clock shows that names no zone, counted as if it were in UTC. */
    long fromWallClock(long count, TimeUnit unit) throws Misfit {
        if (date && unit == TimeUnit.DAYS && Fit.day(count)) {
            return count;
        }
        int infinity = Epochs.infinity(count, unit);
        if (infinity != 0) {
            return infinite(infinity);
        }
        long micros = checked(toMicros(count, unit));
        if (inUtc && !date) {
            return micros;
        }
        return fromWallClock(Math.floorDiv(micros, 1_000_000), Math.floorMod(micros, 1_000_000) * 1000, zone);
    }

    private long fromWallClock(long localSecond, int nanos, LocalZone in) throws Misfit {
        checked(localSecond * 1_000_000);
        if (!date) {
            // 9999-12-31 stands for "never" in many databases, and a zone must not push it out of range.
            return Math.max(FIRST_MICROS, Math.min(LAST_MICROS, micros(in.toEpochSecond(localSecond), nanos)));
        }
        if (localSecond % SECONDS_PER_DAY != 0 || nanos != 0) {
            throw hasTimeOfDay();
        }
        return localSecond / SECONDS_PER_DAY;
    }

    private long fromMicros(long micros) throws Misfit {
        checked(micros);
        if (!date) {
            return micros;
        }
        if (micros % MICROS_PER_DAY == 0) {
            return micros / MICROS_PER_DAY;
        }
        ZonedDateTime local = Instant.EPOCH.plus(micros, ChronoUnit.MICROS).atZone(zone.id());
        if (!local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw hasTimeOfDay();
        }
        return local.toLocalDate().toEpochDay();
    }

    private long infinite(int sign) {
        long micros = sign > 0 ? LAST_MICROS : FIRST_MICROS;
        return date ? Math.floorDiv(micros, MICROS_PER_DAY) : micros;
    }

    /** 20240131 and 20240131101530, which are plausible in no unit. */
    private static boolean isCompact(long count) {
        return (count >= 19_000_000 && count < 21_000_000)
                || (count >= 19_000_000_000_000L && count < 21_000_000_000_000L);
    }

    private long fromSpelling(String text) throws Misfit {
        SpelledTime time = SpelledTime.parse(text);
        return fromWallClock(
                time.local().toEpochSecond(ZoneOffset.UTC),
                time.local().get(ChronoField.NANO_OF_SECOND),
                time.zone() == null ? zone : new LocalZone(time.zone()));
    }

    private long toMicros(long count, TimeUnit unit) {
        if (unit == TimeUnit.NANOSECONDS && count % 1000 != 0) {
            warnOfNanos();
        }
        return Epochs.toMicros(count, unit);
    }

    private long micros(long epochSecond, int nanos) {
        return epochSecond * 1_000_000 + toMicros(nanos, TimeUnit.NANOSECONDS);
    }

    private void warnOfNanos() {
        if (convention.takeWarning()) {
            LoggerFactory.getLogger(TimeReader.class)
                    .warn(
                            "{} has times finer than a microsecond, and a timestamp keeps six decimals;"
                                    + " a string or bigint column would keep them all",
                            path);
        }
    }

    private static long checked(long micros) throws Misfit {
        if (!Fit.micros(micros)) {
            throw outOfRange();
        }
        return micros;
    }

    private static Misfit outOfRange() {
        return new Misfit("it is outside the years 1 to 9999; if its epoch unit is wrong, state it under epoch_units");
    }

    private static Misfit hasTimeOfDay() {
        return new Misfit("a date would lose its time of day; make the column timestamp");
    }
}
