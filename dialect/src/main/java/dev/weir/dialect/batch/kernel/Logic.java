package dev.weir.dialect.batch.kernel;

import static dev.weir.dialect.batch.kernel.Operation.lenient;
import static dev.weir.dialect.batch.kernel.Operation.looped;
import static dev.weir.dialect.batch.kernel.Operation.none;
import static dev.weir.dialect.batch.kernel.Operation.strict;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Primitive;
import java.util.Arrays;
import java.util.List;

/** Comparisons, and the logic of true, false and NULL. Operands that meet have one type, or are exact and of one scale. */
final class Logic {
    private static final int LESS = 1;
    private static final int EQUAL = 2;
    private static final int GREATER = 4;

    private Logic() {}

    static Kernel compare(String operator, Kernel left, Kernel right) {
        int wanted = switch (operator) {
            case "=", "==" -> EQUAL;
            case "<>", "!=" -> LESS | GREATER;
            case "<" -> LESS;
            case "<=" -> LESS | EQUAL;
            case ">" -> GREATER;
            case ">=" -> GREATER | EQUAL;
            default -> throw new Unsupported();
        };
        DataType type = requireOrdered(left.type());
        if (type == Primitive.STRING && (wanted == EQUAL || wanted == (LESS | GREATER))) {
            return looped(
                    Primitive.BOOLEAN,
                    List.of(left, right),
                    true,
                    (pass, in, out) -> matchTexts(wanted == EQUAL ? 0 : 1, pass, in[0], in[1], out));
        }
        Operation.Loop loop = type == Primitive.STRING
                ? (pass, in, out) -> compareTexts(wanted, pass, in[0], in[1], out)
                : (pass, in, out) -> compareNumbers(wanted, type == Primitive.DOUBLE, pass, in[0], in[1], out);
        return looped(Primitive.BOOLEAN, List.of(left, right), true, loop);
    }

    /** Short texts take no branch that depends on them. */
    private static void matchTexts(long negated, Evaluation pass, LeafVector left, LeafVector right, LeafVector out) {
        byte[] leftBytes = left.heap.bytes;
        byte[] rightBytes = right.heap.bytes;
        for (int i = 0; i < pass.count; i++) {
            int row = pass.rows[i];
            if (out.present[row]) {
                long a = left.values[row];
                long b = right.values[row];
                int length = ByteHeap.length(b);
                long difference = ByteHeap.length(a) ^ length;
                if (length >= Long.BYTES) {
                    difference = difference != 0 ? difference : order(leftBytes, a, rightBytes, b);
                } else {
                    long words =
                            Words.getLong(leftBytes, ByteHeap.start(a)) ^ Words.getLong(rightBytes, ByteHeap.start(b));
                    difference |= words & ~(-1L << (length * Byte.SIZE));
                }
                out.values[row] = ((difference | -difference) >>> 63) ^ 1 ^ negated;
            }
        }
    }

    private static void compareTexts(int wanted, Evaluation pass, LeafVector left, LeafVector right, LeafVector out) {
        for (int i = 0; i < pass.count; i++) {
            int row = pass.rows[i];
            if (out.present[row]) {
                out.values[row] = wanted
                                >> (order(left.heap.bytes, left.values[row], right.heap.bytes, right.values[row]) + 1)
                        & 1;
            }
        }
    }

    private static void compareNumbers(
            int wanted, boolean doubles, Evaluation pass, LeafVector left, LeafVector right, LeafVector out) {
        for (int i = 0; i < pass.count; i++) {
            int row = pass.rows[i];
            if (out.present[row]) {
                long a = left.values[row];
                long b = right.values[row];
                out.values[row] = wanted >> ((doubles ? orderOfDoubles(pass, row, a, b) : sign(a, b)) + 1) & 1;
            }
        }
    }

    private static int sign(long a, long b) {
        return (a > b ? 1 : 0) - (a < b ? 1 : 0);
    }

    private static int orderOfDoubles(Evaluation pass, int row, long a, long b) {
        double x = Double.longBitsToDouble(a);
        double y = Double.longBitsToDouble(b);
        return Double.isNaN(x) || Double.isNaN(y) ? (int) pass.decline(row) : (x > y ? 1 : 0) - (x < y ? 1 : 0);
    }

    /** The value comes first. */
    static Kernel in(List<Kernel> operands) {
        DataType type = requireOrdered(operands.get(0).type());
        return lenient(Primitive.BOOLEAN, operands, (pass, row, in, out) -> {
            boolean unknown = !in[0].present[row];
            for (int i = 1; i < in.length && in[0].present[row]; i++) {
                if (in[i].present[row] && order(type, pass, row, in[0], in[i]) == 0) {
                    return 1;
                }
                unknown |= !in[i].present[row];
            }
            return unknown ? none(out, row) : 0;
        });
    }

    private static DataType requireOrdered(DataType type) {
        Unsupported.unless(Numbers.isExact(type)
                || (type instanceof Primitive && type != Primitive.FLOAT && type != Primitive.BINARY));
        return type;
    }

    /** -1, 0 or 1. */
    private static int order(DataType type, Evaluation pass, int row, LeafVector left, LeafVector right) {
        long a = left.values[row];
        long b = right.values[row];
        if (type == Primitive.STRING) {
            return order(left.heap.bytes, a, right.heap.bytes, b);
        }
        return type == Primitive.DOUBLE ? orderOfDoubles(pass, row, a, b) : sign(a, b);
    }

    private static int order(byte[] left, long a, byte[] right, long b) {
        int order = sign(Words.prefix(left, a) + Long.MIN_VALUE, Words.prefix(right, b) + Long.MIN_VALUE);
        int lengthA = ByteHeap.length(a);
        int lengthB = ByteHeap.length(b);
        if (Math.min(lengthA, lengthB) <= Long.BYTES) {
            // The prefixes count for more than the lengths.
            return Integer.signum(2 * order + Integer.signum(lengthA - lengthB));
        }
        if (order != 0) {
            return order;
        }
        int startA = ByteHeap.start(a);
        int startB = ByteHeap.start(b);
        return Integer.signum(Arrays.compareUnsigned(left, startA, startA + lengthA, right, startB, startB + lengthB));
    }

    /** @param decisive the value of which one operand settles the result: 0 for AND, and 1 for OR */
    static Kernel chain(long decisive, List<Kernel> operands) {
        return looped(Primitive.BOOLEAN, operands, true, (pass, in, out) -> {
            // First whether some operand is decisive. Such a row has a value even where another operand has none.
            Arrays.fill(out.values, 0, pass.batch.size, 0);
            for (LeafVector operand : in) {
                for (int i = 0; i < pass.count; i++) {
                    int row = pass.rows[i];
                    out.values[row] |= operand.present[row] ? operand.values[row] ^ decisive ^ 1 : 0;
                }
            }
            for (int i = 0; i < pass.count; i++) {
                int row = pass.rows[i];
                out.present[row] |= out.values[row] != 0;
                out.values[row] ^= decisive ^ 1;
            }
        });
    }

    static Kernel not(Kernel operand) {
        return strict(Primitive.BOOLEAN, List.of(operand), (pass, row, in, out) -> in[0].values[row] ^ 1);
    }

    static Kernel isNull(Kernel operand) {
        return lenient(Primitive.BOOLEAN, List.of(operand), (pass, row, in, out) -> in[0].present[row] ? 0 : 1);
    }

    static Kernel coalesce(DataType type, List<Kernel> operands) {
        return lenient(type, operands, (pass, row, in, out) -> {
            int first = 0;
            while (first < in.length - 1 && !in[first].present[row]) {
                first++;
            }
            return take(in[first], row, out);
        });
    }

    /** @param operands each condition followed by its result, and last the result if none holds */
    static Kernel choice(DataType type, List<Kernel> operands) {
        return lenient(type, operands, (pass, row, in, out) -> {
            for (int i = 0; i + 1 < in.length; i += 2) {
                if (in[i].present[row] && in[i].values[row] != 0) {
                    return take(in[i + 1], row, out);
                }
            }
            return take(in[in.length - 1], row, out);
        });
    }

    private static long take(LeafVector from, int row, LeafVector out) {
        if (!from.present[row]) {
            return none(out, row);
        }
        return from.isBytes && !Numbers.isExact(from.type)
                ? out.heap.append(from.heap, from.values[row])
                : from.values[row];
    }
}
