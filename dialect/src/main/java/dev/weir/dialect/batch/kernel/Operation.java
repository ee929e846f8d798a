package dev.weir.dialect.batch.kernel;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.DataType;
import java.util.Arrays;
import java.util.List;

/** A kernel that works out each row from the same row of its operands. */
final class Operation implements Kernel {
    interface Rule {
        /** Returns the value as {@code out} holds it. A lenient rule may make the row null there instead. */
        long apply(Evaluation pass, int row, LeafVector[] in, LeafVector out);
    }

    /** For the commonest operations, in which a call for each row would cost more than the work. */
    interface Loop {
        void run(Evaluation pass, LeafVector[] in, LeafVector out);
    }

    private final DataType type;
    private final List<Kernel> operands;
    private final boolean strict;
    private final Loop loop;
    private final LeafVector[] in;
    private LeafVector out;

    private Operation(DataType type, List<Kernel> operands, boolean strict, Loop loop) {
        Unsupported.unless(!type.isNested()
                && operands.stream().noneMatch(each -> each.type().isNested()));
        this.type = type;
        this.operands = operands;
        this.strict = strict;
        this.loop = loop;
        this.in = new LeafVector[operands.size()];
        this.out = (LeafVector) Vector.create(type, 0, new ByteHeap(0));
    }

    /** Null wherever an operand is. */
    static Kernel strict(DataType type, List<Kernel> operands, Rule rule) {
        return new Operation(type, operands, true, each(rule));
    }

    /** The rule sees nulls too. */
    static Kernel lenient(DataType type, List<Kernel> operands, Rule rule) {
        return new Operation(type, operands, false, each(rule));
    }

    /** The loop finds each row present, or with {@code strict} only those that all operands have. */
    static Kernel looped(DataType type, List<Kernel> operands, boolean strict, Loop loop) {
        return new Operation(type, operands, strict, loop);
    }

    private static Loop each(Rule rule) {
        return (pass, in, out) -> {
            for (int i = 0; i < pass.count; i++) {
                int row = pass.rows[i];
                if (out.present[row]) {
                    out.values[row] = rule.apply(pass, row, in, out);
                }
            }
        };
    }

    /** For a lenient rule. */
    static long none(LeafVector out, int row) {
        out.present[row] = false;
        return 0;
    }

    @Override
    public DataType type() {
        return type;
    }

    @Override
    public Vector run(Evaluation pass) {
        int size = pass.batch.size;
        if (out.values.length < size) {
            out = (LeafVector) Vector.create(type, pass.capacity(), out.heap);
        }
        LeafVector result = out;
        result.heap.size = 0;
        boolean[] present = result.present;
        Arrays.fill(present, 0, size, true);
        for (int i = 0; i < in.length; i++) {
            Kernel operand = operands.get(i);
            in[i] = (LeafVector) operand.run(pass);
            if (strict && !(operand instanceof Constant constant && !constant.isNull())) {
                intersect(present, in[i].present, size);
            }
        }
        loop.run(pass, in, result);
        return result;
    }

    private static void intersect(boolean[] present, boolean[] theirs, int size) {
        // Most columns have no null, and the JVM compares arrays many bytes at a time.
        for (int row = Arrays.mismatch(present, 0, size, theirs, 0, size); row >= 0 && row < size; row++) {
            present[row] &= theirs[row];
        }
    }
}
