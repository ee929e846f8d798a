package dev.weir.dialect.batch.kernel;

import static dev.weir.dialect.batch.kernel.Operation.looped;
import static dev.weir.dialect.batch.kernel.Operation.strict;
import static java.lang.Double.longBitsToDouble;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.ToLongFunction;

/** Conversions, arithmetic and the parts of dates. */
final class Numbers {
    private static final long MICROS_A_DAY = 86_400_000_000L;
    private static final int LONG_DIGITS = 18;
    private static final long FIRST_DAY = LocalDate.of(1400, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private Numbers() {}

    static boolean isExact(DataType type) {
        return type.isInteger() || type instanceof DecimalType;
    }

    private static int scale(DataType type) {
        return type instanceof DecimalType decimal ? decimal.scale() : 0;
    }

    static Kernel convert(Kernel value, DataType to) {
        DataType from = value.type();
        List<Kernel> one = List.of(value);
        if (from.equals(to)) {
            return value;
        }
        if (from.isInteger() && to == Primitive.DOUBLE) {
            return strict(to, one, (pass, row, in, out) -> Double.doubleToRawLongBits((double) in[0].values[row]));
        }
        if (from.isInteger() && to == Primitive.STRING) {
            return strict(
                    to,
                    one,
                    (pass, row, in, out) ->
                            out.heap.append(Long.toString(in[0].values[row]).getBytes(US_ASCII)));
        }
        if (from == Primitive.FLOAT && to == Primitive.DOUBLE) {
            return strict(
                    to,
                    one,
                    (pass, row, in, out) -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) in[0].values[row])));
        }
        if (from == Primitive.TIMESTAMP && to == Primitive.DATE) {
            return strict(to, one, (pass, row, in, out) -> Math.floorDiv(in[0].values[row], MICROS_A_DAY));
        }
        int shift = scale(to) - scale(from);
        Unsupported.unless(isExact(from) && isExact(to) && shift >= 0 && shift <= LONG_DIGITS);
        long factor = BigInteger.TEN.pow(shift).longValueExact();
        long most = largest(to) / factor;
        return strict(to, one, (pass, row, in, out) -> {
            long number = in[0].values[row];
            return number > most || number < -most ? pass.decline(row) : number * factor;
        });
    }

    private static long largest(DataType exact) {
        if (exact instanceof DecimalType decimal) {
            return decimal.fitsLong() ? BigInteger.TEN.pow(decimal.precision()).longValueExact() - 1 : Long.MAX_VALUE;
        }
        return switch ((Primitive) exact) {
            case TINYINT -> Byte.MAX_VALUE;
            case SMALLINT -> Short.MAX_VALUE;
            case INT -> Integer.MAX_VALUE;
            default -> Long.MAX_VALUE;
        };
    }

    /** A column's values as kernels hold them. */
    static Kernel unpacked(Kernel column) {
        if (!(column.type() instanceof DecimalType decimal) || decimal.fitsLong()) {
            return column;
        }
        return strict(decimal, List.of(column), (pass, row, in, out) -> {
            long slice = in[0].values[row];
            BigInteger unscaled = new BigInteger(in[0].heap.bytes, ByteHeap.start(slice), ByteHeap.length(slice));
            return unscaled.bitLength() < Long.SIZE ? unscaled.longValue() : pass.decline(row);
        });
    }

    /** A kernel's values as a batch holds them. */
    static Kernel packed(Kernel value) {
        if (!(value.type() instanceof DecimalType decimal) || decimal.fitsLong()) {
            return value;
        }
        byte[] bytes = new byte[decimal.byteLength()];
        return strict(decimal, List.of(value), (pass, row, in, out) -> {
            long rest = in[0].values[row];
            for (int i = bytes.length - 1; i >= 0; i--, rest >>= Byte.SIZE) {
                bytes[i] = (byte) rest;
            }
            return out.heap.append(bytes);
        });
    }

    static Kernel ofDoubles(String operator, Kernel left, Kernel right) {
        Unsupported.unless(operator.matches("[-+*/]"));
        char sign = operator.charAt(0);
        return looped(Primitive.DOUBLE, List.of(left, right), true, (pass, in, out) -> {
            for (int i = 0; i < pass.count; i++) {
                int row = pass.rows[i];
                double a = longBitsToDouble(in[0].values[row]);
                double b = longBitsToDouble(in[1].values[row]);
                double result = sign == '+' ? a + b : sign == '-' ? a - b : sign == '*' ? a * b : a / b;
                out.values[row] = Double.isFinite(result) || !out.present[row]
                        ? Double.doubleToRawLongBits(result)
                        : pass.decline(row);
            }
        });
    }

    /** @param type of the result, which by the dialect's rules holds whatever fits a long */
    static Kernel ofExact(String operator, DataType type, Kernel left, Kernel right) {
        Unsupported.unless(isExact(type) && isExact(left.type()) && isExact(right.type()));
        boolean product = operator.equals("*");
        Unsupported.unless(!product || scale(type) == scale(left.type()) + scale(right.type()));
        LongBinaryOperator arithmetic = switch (operator) {
            case "+" -> Math::addExact;
            case "-" -> Math::subtractExact;
            case "*" -> Math::multiplyExact;
            case "%" -> (a, b) -> a % b;
            default -> throw new Unsupported();
        };
        Unsupported.unless(type.isInteger() || !operator.equals("%"));
        List<Kernel> operands = product ? List.of(left, right) : List.of(scaled(left, type), scaled(right, type));
        return strict(type, operands, (pass, row, in, out) -> {
            try {
                long a = in[0].values[row];
                long b = in[1].values[row];
                // The least value of a type, modulo -1, overflows in DuckDB.
                return b == -1 && operator.equals("%") ? pass.decline(row) : arithmetic.applyAsLong(a, b);
            } catch (ArithmeticException e) {
                return pass.decline(row);
            }
        });
    }

    /** An integer or decimal with the scale of that type. */
    static Kernel scaled(Kernel value, DataType type) {
        return isExact(value.type()) && scale(value.type()) == scale(type) ? value : convert(value, type);
    }

    static Kernel datePart(DataType type, Kernel time, ToLongFunction<LocalDate> part) {
        return strict(type, List.of(day(time)), (pass, row, in, out) -> {
            long day = in[0].values[row];
            return isPlain(day) ? part.applyAsLong(LocalDate.ofEpochDay(day)) : pass.decline(row);
        });
    }

    static Kernel dateDiff(Kernel end, Kernel start) {
        return looped(Primitive.INT, List.of(day(end), day(start)), true, (pass, in, out) -> {
            for (int i = 0; i < pass.count; i++) {
                int row = pass.rows[i];
                long a = in[0].values[row];
                long b = in[1].values[row];
                out.values[row] = (isPlain(a) && isPlain(b)) || !out.present[row] ? a - b : pass.decline(row);
            }
        });
    }

    private static Kernel day(Kernel time) {
        Unsupported.unless(time.type() == Primitive.DATE || time.type() == Primitive.TIMESTAMP);
        return convert(time, Primitive.DATE);
    }

    private static boolean isPlain(long day) {
        return day >= FIRST_DAY && day <= LAST_DAY;
    }
}
