package dev.weir.load;

import static java.util.Objects.requireNonNullElse;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Primitive;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.value.LeafWriter;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers and dates as a spreadsheet spells them. Where a spelling has two readings, an option must choose. */
final class CellText {
    static final String HINT = " (see --decimal-mark, --date-format and --null)";
    private static final Pattern POINT_OR_THOUSANDS = Pattern.compile("-?[1-9]\\d{0,2}\\.\\d{3}");

    private final char decimalMark;
    private final @Nullable Pattern grouped;
    private final @Nullable DateTimeFormatter dates;
    /** Semicolons are what spreadsheets write where the comma is the decimal mark. */
    private final boolean pointIsAmbiguous;

    private final UnaryOperator<String> yearFirst;

    /** @param yearFirst respells the dates that their column settles */
    CellText(LoadOptions.Csv options, char delimiter, UnaryOperator<String> yearFirst) {
        this.yearFirst = yearFirst;
        decimalMark = requireNonNullElse(options.decimalMark(), '.');
        String separator = "[" + (decimalMark == '.' ? ',' : '.') + " '\u2019\u00a0\u202f]";
        grouped = options.decimalMark() == null
                ? null
                : Pattern.compile("[-+]?(\\d+|[1-9]\\d{0,2}(" + separator + "\\d{3})+)([" + decimalMark
                        + "]\\d+)?([eE][-+]?\\d+)?");
        pointIsAmbiguous = options.decimalMark() == null && delimiter == ';';
        String pattern = options.dateFormat();
        try {
            dates = pattern == null
                    ? null
                    : new DateTimeFormatterBuilder()
                            .parseCaseInsensitive()
                            .appendPattern(pattern)
                            .parseDefaulting(ChronoField.ERA, 1)
                            .toFormatter(Locale.ENGLISH)
                            .withResolverStyle(ResolverStyle.STRICT);
        } catch (IllegalArgumentException e) {
            throw new WeirException(
                    "--date-format " + pattern + " is not a pattern; write one such as 'd/M/yyyy[ H:mm]'", e);
        }
    }

    void write(CsvRecord record, int field, DataType type, LeafWriter writer, int row) throws BadRecordException {
        byte[] bytes = record.bytes;
        if (!(type.isText() || type == Primitive.BINARY || type == Primitive.BOOLEAN)) {
            int from = record.trimmedStart(field);
            int to = record.trimmedEnd(field, from);
            boolean isTime = type == Primitive.DATE || type == Primitive.TIMESTAMP;
            if (isTime ? respellsTime(bytes, from, to) : respellsNumber(bytes, from, to)) {
                String value = record.text(field);
                String plain = isTime ? time(value) : number(value);
                if (plain == null) {
                    throw writer.refusal(value, "its point may separate thousands");
                }
                writer.text(row, plain);
                return;
            }
        }
        writer.validText(row, bytes, record.starts[field], record.ends[field]);
    }

    /** Whether the user has said how numbers or dates are spelled. */
    boolean hasFormats() {
        return grouped != null || dates != null;
    }

    /** False if {@link #number} would certainly leave it as it is. */
    boolean respellsNumber(byte[] bytes, int from, int to) {
        return grouped != null || (pointIsAmbiguous && to - from > 4 && bytes[to - 4] == '.');
    }

    /** False if {@link #time} would certainly leave it as it is. */
    boolean respellsTime(byte[] bytes, int from, int to) {
        return dates != null || DayOrders.mayApply(bytes, from, to);
    }

    /** In plain spelling if it is a number, null if it has two readings, and otherwise as it is. */
    @Nullable
    String number(String value) {
        if (grouped != null && grouped.matcher(value).matches()) {
            return value.replaceAll("[^-+\\deE" + decimalMark + "]", "").replace(',', '.');
        }
        return (pointIsAmbiguous && POINT_OR_THOUSANDS.matcher(value).matches())
                        || (decimalMark == ',' && value.indexOf('.') >= 0)
                ? null
                : value;
    }

    /** In ISO spelling if it has the given format or its column settles it, and otherwise as it is. */
    String time(String value) {
        try {
            return dates == null
                    ? yearFirst.apply(value)
                    : dates.parseBest(value, OffsetDateTime::from, LocalDateTime::from, LocalDate::from)
                            .toString();
        } catch (DateTimeException e) {
            return value;
        }
    }
}
