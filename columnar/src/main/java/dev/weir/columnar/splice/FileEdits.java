package dev.weir.columnar.splice;

import dev.weir.base.Task;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.type.Field;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;

/**
 * What happens to a file's rows on their way into another.
 *
 * @param dropped the numbers of the rows that are left out
 * @param changed the top-level columns that get new values, or that the patch reads
 * @param patches each call gives a patch that starts at the file's first row
 */
public record FileEdits(BitSet dropped, List<Field> changed, Task.Call<Patch> patches) {
    public static final FileEdits NONE = dropping(new BitSet());

    public interface Patch {
        /** Changes the file's next rows in place. The batch has the changed columns, and the dropped rows too. */
        void applyTo(Batch batch) throws IOException;
    }

    public static FileEdits dropping(BitSet rows) {
        return new FileEdits(rows, List.of(), () -> batch -> {});
    }

    boolean isEmpty() {
        return dropped.isEmpty() && changed.isEmpty();
    }

    FileEdits alsoDropping(BitSet rows) {
        BitSet both = (BitSet) dropped.clone();
        both.or(rows);
        return new FileEdits(both, changed, patches);
    }

    /** Those dropped of the rows from one up to another, numbered from the first. */
    BitSet droppedAmong(long from, long to) {
        return from >= dropped.length() ? new BitSet() : dropped.get((int) from, (int) Math.min(to, dropped.length()));
    }

    /** Lists the rows that are not gone, and returns how many. */
    public static int selectExcept(BitSet gone, int rows, int[] selection) {
        int count = 0;
        for (int from = gone.nextClearBit(0); from < rows; ) {
            int next = gone.nextSetBit(from);
            int to = next < 0 ? rows : next;
            System.arraycopy(Batch.ALL_ROWS, from, selection, count, to - from);
            count += to - from;
            from = gone.nextClearBit(to);
        }
        return count;
    }
}
