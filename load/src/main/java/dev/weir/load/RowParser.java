package dev.weir.load;

import dev.weir.columnar.batch.Batch;
import java.io.IOException;

/** Turns the records of a {@link TextWindow} into rows. Between two of them, the window alone knows where it is. */
interface RowParser {
    /** The same object throughout. */
    Batch batch();

    /** Fills the row after the batch's last, and moves past its record. Returns false at the end. */
    boolean readRow() throws IOException;

    /** Called in the file's order and on the loading thread, before the batch's rows go to the table. */
    default void beforeHandOver() {}
}
