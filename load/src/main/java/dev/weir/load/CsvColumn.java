package dev.weir.load;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.text.IsoTime;
import dev.weir.columnar.text.Numeral;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.value.LeafWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One column of a CSV file on its way into a batch. A number or date in its plainest spelling is read here, and has a
 * shape: its digits before and after the point. Values of one shape all tell a {@link ColumnGuess} the same, so it
 * is shown only a few of each.
 */
final class CsvColumn {
    private enum Kind {
        EXACT,
        DOUBLE,
        DATE,
        OTHER
    }

    private static final int NO_SHAPE = -1;
    private static final int DATE_SHAPE = 0;
    private static final int DIGIT_COUNTS = Numeral.DOUBLE_SAFE_DIGITS + 1;

    private final LeafVector vector;
    private final LeafWriter writer;
    private final CellText cells;
    private final Kind kind;
    private final int scale;
    private final @Nullable ColumnGuess guess;

    // What the guess has yet to hear, since only the loading thread may tell it.
    private final ByteHeap unshown = new ByteHeap(0);
    private long[] slices = {};
    private int sliceCount;
    private long repeats;

    private final byte[] timesShown = new byte[DIGIT_COUNTS * DIGIT_COUNTS];
    private boolean listens;

    CsvColumn(LeafVector vector, LeafWriter writer, CellText cells, @Nullable ColumnGuess guess) {
        this.vector = vector;
        this.writer = writer;
        this.cells = cells;
        this.guess = guess;
        this.listens = guess != null && !guess.isSettled();
        this.scale = vector.type instanceof DecimalType decimal ? decimal.scale() : 0;
        this.kind = cells.hasFormats() ? Kind.OTHER : kindOf(vector);
    }

    private static Kind kindOf(LeafVector vector) {
        if (vector.type instanceof DecimalType decimal) {
            return decimal.fitsLong() ? Kind.EXACT : Kind.OTHER;
        }
        if (vector.type.isInteger()) {
            return Kind.EXACT;
        }
        return vector.type == Primitive.DOUBLE ? Kind.DOUBLE : vector.type == Primitive.DATE ? Kind.DATE : Kind.OTHER;
    }

    /** @param shows false for a value that the guess gets by another way */
    void write(CsvRecord record, int field, int row, boolean shows) throws BadRecordException {
        int from = record.starts[field];
        int to = record.ends[field];
        int shape = kind == Kind.OTHER
                ? NO_SHAPE
                : kind == Kind.DATE ? readDate(record.bytes, from, to, row) : readNumber(record.bytes, from, to, row);
        if (shape == NO_SHAPE) {
            cells.write(record, field, vector.type, writer, row);
        }
        if (!listens || !shows) {
            return;
        }
        if (shape != NO_SHAPE && timesShown[shape] > ColumnGuess.MAX_STRAYS) {
            repeats++;
        } else {
            keep(record, field, shape);
        }
    }

    private int readDate(byte[] bytes, int from, int to, int row) {
        int day = to - from == IsoTime.DATE_LENGTH ? IsoTime.epochDay(bytes, from) : IsoTime.NOT_A_DATE;
        if (day == IsoTime.NOT_A_DATE) {
            return NO_SHAPE;
        }
        vector.set(row, day);
        return DATE_SHAPE;
    }

    private int readNumber(byte[] bytes, int from, int to, int row) {
        boolean negative = bytes[from] == '-';
        int first = negative ? from + 1 : from;
        int point = to;
        long digits = 0;
        for (int at = first; at < to; at++) {
            int digit = bytes[at] - '0';
            if (digit >= 0 && digit <= 9) {
                digits = digits * 10 + digit;
            } else if (bytes[at] == '.' && point == to && at + 1 < to) {
                point = at;
            } else {
                return NO_SHAPE;
            }
        }
        int whole = point - first;
        int fraction = Math.max(0, to - point - 1);
        boolean plain = whole > 0
                && whole + fraction <= Numeral.DOUBLE_SAFE_DIGITS
                && (bytes[first] != '0' || whole == 1)
                && !cells.respellsNumber(bytes, from, to);
        return plain && set(row, negative, digits, fraction) ? whole * DIGIT_COUNTS + fraction : NO_SHAPE;
    }

    private boolean set(int row, boolean negative, long digits, int fraction) {
        if (kind == Kind.DOUBLE) {
            double magnitude = Numeral.smallDouble(digits, -fraction);
            vector.set(row, Double.doubleToRawLongBits(negative ? -magnitude : magnitude));
            return true;
        }
        long unit = fraction > scale ? 0 : Numeral.powerOfTen(scale - fraction);
        if (unit == 0 || digits > (unit == 1 ? writer.max() : writer.max() / unit)) {
            return false;
        }
        vector.set(row, (negative ? -digits : digits) * unit);
        return true;
    }

    private void keep(CsvRecord record, int field, int shape) {
        if (shape != NO_SHAPE) {
            timesShown[shape]++;
        }
        if (sliceCount == slices.length) {
            slices = Arrays.copyOf(slices, Math.max(16, 2 * sliceCount));
        }
        int from = record.trimmedStart(field);
        slices[sliceCount++] = unshown.append(record.bytes, from, record.trimmedEnd(field, from) - from);
    }

    /** Tells the guess of the values since the last call. */
    void show() {
        if (guess != null) {
            for (int i = 0; i < sliceCount; i++) {
                int from = ByteHeap.start(slices[i]);
                guess.add(unshown.bytes, from, from + ByteHeap.length(slices[i]));
            }
            guess.addRepeats(repeats);
            listens = !guess.isSettled();
        }
        unshown.size = 0;
        sliceCount = 0;
        repeats = 0;
    }
}
