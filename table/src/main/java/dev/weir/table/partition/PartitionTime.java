package dev.weir.table.partition;

import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.YEAR;
import static java.time.temporal.ChronoField.YEAR_OF_ERA;

import dev.weir.columnar.type.Primitive;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** When a table's partitions end, for retention and completeness. */
public final class PartitionTime {
    private static final List<ChronoField> FIELDS =
            List.of(YEAR, YEAR_OF_ERA, MONTH_OF_YEAR, DAY_OF_MONTH, DAY_OF_YEAR, HOUR_OF_DAY, MINUTE_OF_HOUR);

    private final TableDefinition definition;
    private final @Nullable DateTimeFormatter[] formatters;

    public PartitionTime(TableDefinition definition) {
        this.definition = definition;
        List<PartitionKey> keys = definition.partitionBy();
        PartitionKey first = eventTimeKey(definition);
        formatters = new DateTimeFormatter[keys.size()];
        for (int i = 0; first != null && i < keys.size(); i++) {
            PartitionKey key = keys.get(i);
            if (key.column().equals(first.column()) && tellsTime(definition, key)) {
                formatters[i] = key.isTime() ? key.timePattern().formatter() : DateTimeFormatter.ISO_LOCAL_DATE;
            }
        }
    }

    /** The first key that is a time; its column is the table's event time. */
    public static @Nullable PartitionKey eventTimeKey(TableDefinition definition) {
        return definition.partitionBy().stream()
                .filter(key -> tellsTime(definition, key))
                .findFirst()
                .orElse(null);
    }

    private static boolean tellsTime(TableDefinition definition, PartitionKey key) {
        return key.isTime()
                || (key.transform() == PartitionKey.Transform.IDENTITY && definition.sourceType(key) == Primitive.DATE);
    }

    /** The first instant after the partition, or null if its path does not tell. */
    public @Nullable Instant endOf(String partition) {
        List<@Nullable String> values = PartitionPath.values(partition);
        Map<ChronoField, Integer> known = new EnumMap<>(ChronoField.class);
        for (int i = 0; i < formatters.length; i++) {
            DateTimeFormatter formatter = formatters[i];
            String value = values.get(i);
            if (formatter != null && (value == null || !parse(formatter, value, known))) {
                return null;
            }
        }
        try {
            LocalDateTime end = localEnd(known);
            // An hour that the clocks repeat ends only the second time.
            return end == null
                    ? null
                    : end.minusSeconds(1)
                            .atZone(definition.timeZone())
                            .withLaterOffsetAtOverlap()
                            .toInstant()
                            .plusSeconds(1);
        } catch (DateTimeException notADate) {
            return null;
        }
    }

    private static boolean parse(DateTimeFormatter formatter, String value, Map<ChronoField, Integer> known) {
        ParsePosition position = new ParsePosition(0);
        TemporalAccessor parsed = formatter.parseUnresolved(value, position);
        if (parsed == null || position.getIndex() < value.length()) {
            return false;
        }
        for (ChronoField field : FIELDS) {
            if (parsed.isSupported(field)) {
                known.put(field == YEAR_OF_ERA ? YEAR : field, (int) parsed.getLong(field));
            }
        }
        return true;
    }

    /** Goes as fine as the fields run without a gap from the year down. */
    private static @Nullable LocalDateTime localEnd(Map<ChronoField, Integer> known) {
        Integer year = known.get(YEAR);
        Integer month = known.get(MONTH_OF_YEAR);
        Integer day = known.get(DAY_OF_MONTH);
        Integer dayOfYear = known.get(DAY_OF_YEAR);
        if (year == null) {
            return null;
        }
        LocalDate date;
        if (dayOfYear != null) {
            date = LocalDate.ofYearDay(year, dayOfYear);
        } else if (month == null) {
            return LocalDate.of(year + 1, 1, 1).atStartOfDay();
        } else if (day == null) {
            return LocalDate.of(year, month, 1).plusMonths(1).atStartOfDay();
        } else {
            date = LocalDate.of(year, month, day);
        }
        Integer hour = known.get(HOUR_OF_DAY);
        Integer minute = known.get(MINUTE_OF_HOUR);
        if (hour == null) {
            return date.plusDays(1).atStartOfDay();
        }
        return minute == null
                ? date.atTime(hour, 0).plusHours(1)
                : date.atTime(hour, minute).plusMinutes(1);
    }
}
