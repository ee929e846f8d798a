package dev.weir.columnar.read;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.page.Shreds;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.RowGroup;

/**
 * Puts one leaf's entries into a batch, and marks the structs and lists above it. Leaves under one list each count
 * its elements for themselves, and so agree on their positions.
 */
final class LeafAssembler {
    /** A struct or list above the leaf. */
    record Step(Vector vector, FileColumn column) {}

    private final ParquetFile file;
    private final Step[] path;
    private final FileColumn.Leaf leaf;
    private final LeafVector target;
    private final Conversion conversion;
    private final boolean copiesBytes;
    private final ChunkReader reader;
    private final Shreds page;
    /** By step: the position of the open list, and of its next element. */
    private final int[] open;

    private final int[] nextElement;
    private int entry;
    private int value;

    LeafAssembler(ParquetFile file, List<Step> path, FileColumn.Leaf leaf, LeafVector target, ChunkReader reader) {
        this.file = file;
        this.reader = reader;
        this.page = reader.page;
        this.path = path.toArray(Step[]::new);
        this.leaf = leaf;
        this.target = target;
        this.conversion = file.parse(() -> Conversion.between(leaf.element(), target.type, file.hasHybridCalendar()));
        this.copiesBytes = conversion.equals(Conversion.NONE) && target.type.isBytes();
        this.open = new int[path.size()];
        this.nextElement = new int[path.size()];
    }

    void open(RowGroup group) {
        reader.open(file, group, leaf);
        page.entries = 0;
        entry = 0;
    }

    /** Notes that the batch has been cleared. */
    void startBatch() {
        Arrays.fill(nextElement, 0);
    }

    /** Fills the rows from one up to another. */
    void read(int from, int to) throws IOException {
        int row = from;
        // A row under a list can go on in the next page.
        while (row < to || leaf.repetition() > 0) {
            if (entry == page.entries) {
                if (!reader.next()) {
                    break;
                }
                page.expand();
                entry = 0;
                value = 0;
            }
            int first = row;
            row = file.parse(() -> path.length == 0 ? readFlat(first, to) : readNested(first, to));
            if (entry < page.entries) {
                break;
            }
        }
        if (row < to) {
            throw file.damaged("column " + leaf.element().name + " has too few rows");
        }
    }

    private int readFlat(int from, int to) throws IOException {
        int count = Math.min(to - from, page.entries - entry);
        if (page.count == page.entries && conversion.equals(Conversion.NONE)) {
            System.arraycopy(page.values, value, target.values, from, count);
            if (copiesBytes) {
                moveSlices(target.values, from, from + count, page.heap, target.heap);
            }
            Arrays.fill(target.present, from, from + count, true);
            value += count;
        } else {
            for (int i = 0; i < count; i++) {
                if (page.count == page.entries || page.definitions[entry + i] == leaf.definition()) {
                    set(from + i);
                }
            }
        }
        entry += count;
        return from + count;
    }

    private static void moveSlices(long[] slices, int from, int to, ByteHeap source, ByteHeap target) {
        for (int i = from; i < to; i++) {
            slices[i] = target.append(source, slices[i]);
        }
    }

    private int readNested(int from, int to) throws IOException {
        int row = from;
        for (; entry < page.entries; entry++) {
            int repetition = leaf.repetition() == 0 ? 0 : page.repetitions[entry];
            if (repetition == 0 && row == to) {
                break;
            }
            place(
                    repetition == 0 ? row++ : -1,
                    repetition,
                    page.count == page.entries ? leaf.definition() : page.definitions[entry]);
        }
        return row;
    }

    /** @param row -1 if the entry continues a list */
    private void place(int row, int repetition, int definition) throws IOException {
        int position = row;
        for (int i = 0; i < path.length; i++) {
            Step step = path[i];
            if (position >= 0) {
                if (definition < step.column.definition()) {
                    return;
                }
                step.vector.present[position] = true;
            }
            if (step.column instanceof FileColumn.Listing listing
                    && (position >= 0 || listing.repetition() == repetition)) {
                ListVector list = (ListVector) step.vector;
                if (position >= 0) {
                    open[i] = position;
                    list.set(position, nextElement[i], 0);
                }
                if (definition < listing.elementDefinition()) {
                    return;
                }
                list.lengths[open[i]]++;
                position = nextElement[i]++;
                if (position == list.elementCount) {
                    list.addElements(1);
                }
            }
        }
        if (definition == leaf.definition()) {
            set(position);
        }
    }

    private void set(int position) throws IOException {
        long stored = page.values[value++];
        target.set(
                position,
                copiesBytes ? target.heap.append(page.heap, stored) : conversion.apply(stored, page.heap, target));
    }
}
