package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.text.Numeral;
import dev.weir.columnar.text.TypeGuess;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Primitive;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.value.LeafWriter;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The type of a CSV column, from every one of its values, or why they leave it in doubt. */
final class ColumnGuess {
    private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false");
    private static final Pattern SPELLED_NUMBER =
            Pattern.compile("[-+\u2212]?\\d+(([.,]|[ '\u2019\u00a0\u202f](?=\\d{3}\\b))\\d+)*([eE][-+]?\\d+)?");
    private static final Pattern SPELLED_DATE = Pattern.compile(
            "(\\d{4}[-./]\\d\\d?[-./]\\d\\d?|\\d\\d?/\\d\\d?/\\d\\d(\\d\\d)?|\\d\\d?[-.]\\d\\d?[-.]\\d{4})([ T,].*)?");
    private static final Pattern LOCAL_NUMBER =
            Pattern.compile("-?(\\d+,\\d+|[1-9]\\d{0,2}([., '\u2019\u00a0\u202f]\\d{3})+([.,]\\d+)?)");
    /** What a spreadsheet shows in a column of numbers. */
    private static final Pattern DECORATED = Pattern.compile(
            "(?i)[-(]?\\p{Sc} ?-?[\\d.,]+\\)?|-?[\\d.,]+ ?[\\p{Sc}%-]|\\([\\d.,]+\\)|\u2212[\\d.,]+|[-\uFF0C-\uFF0E]?[\uFF10-\uFF19][\uFF0C-\uFF19]*");

    private static final Pattern NOTE = Pattern.compile("(?i)(grand |sub)?totals?:?|sum|n/?a|null|#[a-z/0]+[!?]?");

    /** So few values that are not numbers, among many that are, are likelier mistakes than codes. */
    static final int MAX_STRAYS = 10;

    private static final int MAX_SEEN_TIMES = 4096;

    private final String name;
    private final CellText cells;
    private final TypeGuess numbers = new TypeGuess();
    private final TypeGuess times = new TypeGuess();
    private final LeafWriter date;
    private final LeafWriter timestamp;
    private final Set<String> seenTimes = new HashSet<>();
    private long count;
    private long strays;
    private String stray = "";
    private boolean booleans = true;
    private boolean looksNumeric = true;
    private boolean looksDated = true;
    private @Nullable String localNumber;
    private @Nullable String strangeDate;
    private @Nullable String decorated;
    private @Nullable String note;

    ColumnGuess(String name, CellText cells, FieldRules rules) {
        this.name = name;
        this.cells = cells;
        this.date = new LeafWriter((LeafVector) Vector.create(Primitive.DATE, 1, new ByteHeap(0)), name, rules);
        this.timestamp =
                new LeafWriter((LeafVector) Vector.create(Primitive.TIMESTAMP, 1, new ByteHeap(0)), name, rules);
    }

    /** A value with no spaces around it. Every cell comes here, so the usual ones make no object. */
    void add(byte[] bytes, int from, int to) {
        if (from == to) {
            return;
        }
        count++;
        booleans = booleans
                && BOOLEAN.matcher(new String(bytes, from, to - from, UTF_8)).matches();
        if ((looksNumeric || strays <= MAX_STRAYS)
                && (cells.respellsNumber(bytes, from, to) || !numbers.addIfNumber(bytes, from, to))) {
            addNumber(new String(bytes, from, to - from, UTF_8));
        }
        if ((!times.hasText() || looksDated)
                && (cells.respellsTime(bytes, from, to) || !times.addIfTime(bytes, from, to))) {
            addTime(new String(bytes, from, to - from, UTF_8));
        }
    }

    /** Counts values that are spelled like more than {@link #MAX_STRAYS} that it has seen. */
    void addRepeats(long values) {
        count += values;
    }

    /** Whether it is text, whatever else it is shown. */
    boolean isSettled() {
        return !booleans && strays > MAX_STRAYS && isText();
    }

    private void addNumber(String value) {
        byte[] text = requireNonNullElse(cells.number(value), "").getBytes(UTF_8);
        if (!numbers.addIfNumber(text, 0, text.length)) {
            numbers.addText();
            strays++;
            stray = value;
            if (DECORATED.matcher(value).matches()) {
                decorated = value;
            } else if (NOTE.matcher(value).matches()) {
                note = value;
            } else {
                looksNumeric &= SPELLED_NUMBER.matcher(value).matches();
            }
            localNumber = LOCAL_NUMBER.matcher(value).matches() ? value : localNumber;
        }
    }

    private void addTime(String value) {
        String text = cells.time(value);
        // Dates repeat, and one that has been seen changes nothing.
        if (seenTimes.contains(text)) {
            return;
        }
        if (seenTimes.size() < MAX_SEEN_TIMES) {
            seenTimes.add(text);
        }
        looksDated &= SPELLED_DATE.matcher(text).matches();
        byte[] bytes = text.getBytes(UTF_8);
        // A number would be read as an epoch, and so would a code such as +12025550142.
        if (times.hasText() || new Numeral().read(bytes, 0, bytes.length)) {
            times.addText();
        } else if (text.indexOf(':') < 0 && takes(date, text)) {
            times.addTime(false);
        } else if (takes(timestamp, text)) {
            times.addTime(true);
        } else {
            times.addText();
            strangeDate = value;
        }
    }

    private static boolean takes(LeafWriter writer, String text) {
        try {
            writer.text(0, text);
            return true;
        } catch (BadRecordException e) {
            return false;
        }
    }

    /** Whether it has seen several values, and all are numbers or all are times. */
    boolean isPlainlyNotText() {
        return count > 1 && !(numbers.hasText() && times.hasText());
    }

    /** Whether it has seen a value that is no spelling of a number or a time. */
    boolean isText() {
        return !looksNumeric && !looksDated && times.hasText();
    }

    /** @throws WeirException rather than keep as text what is plainly numbers or dates */
    DataType type() {
        if (count == 0) {
            return Primitive.STRING;
        }
        if (booleans) {
            return Primitive.BOOLEAN;
        }
        if (!times.hasText() || !numbers.hasText()) {
            return (times.hasText() ? numbers : times).type();
        }
        if (looksDated && strangeDate != null) {
            throw ambiguous("dates such as " + strangeDate, "--date-format, such as 'd/M/yyyy'");
        }
        if (looksNumeric && (decorated != null || (note != null && count > strays))) {
            throw new WeirException("column " + name + " holds numbers, but also "
                    + (decorated != null
                            ? decorated + "; save them with no formatting"
                            : note + "; remove a row of totals, pass --null for a word that means no value")
                    + ", or create the table first with " + name + " as a string");
        }
        if (looksNumeric && localNumber != null) {
            throw ambiguous("numbers such as " + localNumber, "--decimal-mark , or --decimal-mark .");
        }
        return Primitive.STRING;
    }

    void warnIfNearlyNumbers() {
        if (strays > 0 && strays <= MAX_STRAYS && count >= 4 * strays && type() == Primitive.STRING) {
            LoggerFactory.getLogger(ColumnGuess.class)
                    .warn(
                            "column {} is a string, because {} of its {} values, such as '{}', are not numbers",
                            name,
                            strays,
                            count,
                            stray);
        }
    }

    private WeirException ambiguous(String what, String option) {
        return new WeirException("column " + name + " has " + what + ", which cannot be read for certain; pass "
                + option + ", or create the table first with " + name + " as a string");
    }
}
