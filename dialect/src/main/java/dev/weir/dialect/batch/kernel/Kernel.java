package dev.weir.dialect.batch.kernel;

import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.DataType;

/** One node of an expression. Between nodes, a decimal of any width is its unscaled value in a long. */
public interface Kernel {
    DataType type();

    /** The values of the chosen rows, each at its position in the batch. They are valid until the next run. */
    Vector run(Evaluation pass);
}
