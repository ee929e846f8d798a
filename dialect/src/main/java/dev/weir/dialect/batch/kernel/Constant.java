package dev.weir.dialect.batch.kernel;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One value in every row. */
final class Constant implements Kernel {
    private final boolean isNull;
    private final long held;
    private LeafVector out;

    /** @param value as {@link JavaValues} takes it */
    Constant(DataType type, @Nullable Object value) {
        Unsupported.unless(!type.isNested());
        out = (LeafVector) Vector.create(type, 0, new ByteHeap(0));
        isNull = value == null;
        if (type instanceof DecimalType decimal && value instanceof BigDecimal number) {
            BigInteger unscaled = number.setScale(decimal.scale()).unscaledValue();
            Unsupported.unless(unscaled.bitLength() < Long.SIZE);
            held = unscaled.longValue();
        } else {
            held = value == null ? 0 : JavaValues.toLong(out, value);
        }
    }

    boolean isNull() {
        return isNull;
    }

    @Override
    public DataType type() {
        return out.type;
    }

    @Override
    public Vector run(Evaluation pass) {
        if (out.values.length < pass.batch.size) {
            out = (LeafVector) Vector.create(out.type, pass.capacity(), out.heap);
            Arrays.fill(out.values, held);
            Arrays.fill(out.present, !isNull);
        }
        return out;
    }
}
