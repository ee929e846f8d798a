package dev.weir.columnar.read;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.page.Physical;
import dev.weir.columnar.text.Fit;
import dev.weir.columnar.text.Numeral;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** Turns a file's values into those of a column's type, exactly or not at all. */
interface Conversion {
    /** For values that need no change. Bytes still lie in the page. */
    Conversion NONE = (value, page, target) -> value;

    String ANCIENT = "it has dates so old that its writer's Julian calendar changes their meaning;"
            + " write it again with Spark 3 or later";

    /** A result that is a slice lies in the target's heap. */
    long apply(long value, ByteHeap page, LeafVector target) throws IOException;

    static Conversion between(SchemaElement leaf, DataType wanted, boolean hybridCalendar) throws IOException {
        DataType stored = LeafTypes.hiveType(leaf);
        Physical physical = LeafTypes.physical(leaf);
        if (wanted instanceof DecimalType decimal && (stored instanceof DecimalType || stored.isInteger())) {
            return toDecimal(leaf, stored instanceof DecimalType from ? from : new DecimalType(20, 0), decimal);
        }
        if (stored == wanted && (stored == Primitive.TIMESTAMP || stored == Primitive.DATE)) {
            Conversion unit = toMicros(LeafTypes.timestampUnit(leaf));
            return hybridCalendar ? refuseAncient(unit, stored == Primitive.DATE) : unit;
        }
        boolean storedText = stored == Primitive.STRING || stored == Primitive.BINARY;
        // Impala writes strings with no annotation.
        if (storedText && (wanted.isText() || wanted == Primitive.BINARY)) {
            return NONE;
        }
        if (stored.isInteger() && wanted.isInteger()) {
            return toInteger(leaf, (Primitive) stored, (Primitive) wanted);
        }
        if (wanted == Primitive.DOUBLE && stored == Primitive.FLOAT) {
            return (value, page, target) -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) value));
        }
        if (wanted == Primitive.DOUBLE
                && stored.isInteger()
                && physical.kind() == Physical.Kind.INT32
                && !LeafTypes.isUnsigned(leaf)) {
            return (value, page, target) -> Double.doubleToRawLongBits((double) value);
        }
        if (wanted == Primitive.DOUBLE && stored == Primitive.BIGINT && !LeafTypes.isUnsigned(leaf)) {
            return (value, page, target) -> {
                if (value < -(1L << 53) || value > 1L << 53) {
                    throw outside(leaf, wanted);
                }
                return Double.doubleToRawLongBits((double) value);
            };
        }
        if (wanted == Primitive.DOUBLE && stored instanceof DecimalType decimal) {
            boolean unsigned = LeafTypes.isUnsigned(leaf);
            return (value, page, target) -> {
                BigDecimal exact = new BigDecimal(unscaled(physical, unsigned, value, page), decimal.scale());
                double number = exact.doubleValue();
                if (Numeral.digitsOf(number).compareTo(exact) != 0) {
                    throw outside(leaf, wanted);
                }
                return Double.doubleToRawLongBits(number);
            };
        }
        if (wanted instanceof DecimalType decimal && (stored == Primitive.DOUBLE || stored == Primitive.FLOAT)) {
            return (value, page, target) -> {
                double number =
                        stored == Primitive.FLOAT ? Float.intBitsToFloat((int) value) : Double.longBitsToDouble(value);
                if (!Double.isFinite(number)) {
                    throw outside(leaf, wanted);
                }
                return exactly(Numeral.digitsOf(number), leaf, decimal, target);
            };
        }
        if (stored.equals(wanted)) {
            return NONE;
        }
        throw new IOException("column " + leaf.name + " is " + stored + " there, but " + wanted + " in the table");
    }

    private static Conversion toInteger(SchemaElement leaf, Primitive stored, Primitive wanted) {
        boolean unsigned = LeafTypes.isUnsigned(leaf);
        if (!unsigned && stored.compareTo(wanted) <= 0) {
            return NONE;
        }
        long max = Fit.max(wanted);
        return (value, page, target) -> {
            long number = unsigned ? Integer.toUnsignedLong((int) value) : value;
            if (!Fit.integer(number, max)) {
                throw outside(leaf, wanted);
            }
            return number;
        };
    }

    private static Conversion toMicros(@Nullable TimeUnit unit) {
        if (unit == TimeUnit.MILLISECONDS) {
            return (value, page, target) -> Math.multiplyExact(value, 1000L);
        }
        return unit == TimeUnit.NANOSECONDS ? (value, page, target) -> Physical.exactMicros(value) : NONE;
    }

    private static Conversion refuseAncient(Conversion unit, boolean date) {
        long first =
                date ? Physical.FIRST_GREGORIAN_DAY : LocalDate.of(1900, 1, 1).toEpochDay() * Physical.MICROS_PER_DAY;
        return (value, page, target) -> {
            long converted = unit.apply(value, page, target);
            if (converted < first) {
                throw new IOException(ANCIENT);
            }
            return converted;
        };
    }

    private static Conversion toDecimal(SchemaElement leaf, DecimalType stored, DecimalType wanted) {
        Physical physical = LeafTypes.physical(leaf);
        boolean unsigned = LeafTypes.isUnsigned(leaf);
        boolean sameForm = wanted.fitsLong()
                ? !physical.isBytes()
                : physical.equals(new Physical(Physical.Kind.FIXED_BYTES, wanted.byteLength()));
        if (sameForm && !unsigned && stored.scale() == wanted.scale() && stored.precision() <= wanted.precision()) {
            return NONE;
        }
        return (value, page, target) -> exactly(
                new BigDecimal(unscaled(physical, unsigned, value, page), stored.scale()), leaf, wanted, target);
    }

    private static BigInteger unscaled(Physical physical, boolean unsigned, long value, ByteHeap page) {
        if (physical.isBytes()) {
            return new BigInteger(page.copyOf(value));
        }
        return unsigned
                ? new BigInteger(
                        physical.width() == Integer.BYTES
                                ? Integer.toUnsignedString((int) value)
                                : Long.toUnsignedString(value))
                : BigInteger.valueOf(value);
    }

    private static long exactly(BigDecimal value, SchemaElement leaf, DecimalType wanted, LeafVector target)
            throws IOException {
        BigDecimal number = value.stripTrailingZeros();
        if (number.signum() != 0 && Fit.decimal(wanted, number.precision() - number.scale(), number.scale()) != null) {
            throw outside(leaf, wanted);
        }
        return JavaValues.toLong(target, number);
    }

    private static IOException outside(SchemaElement leaf, DataType wanted) {
        return new IOException("column " + leaf.name + " has a value outside " + wanted);
    }
}
