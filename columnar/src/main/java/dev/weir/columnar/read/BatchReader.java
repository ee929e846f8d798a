package dev.weir.columnar.read;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.RowGroup;

/** Reads a file as the given columns, matched by name. A column or field that the file lacks is null, and its deleted rows are left out. */
public final class BatchReader {
    /** A batch grows in steps, so that long values end it early. */
    private static final int FIRST_STEP_ROWS = 16;

    private final ParquetFile file;
    private final Batch batch;
    private final List<LeafAssembler> leaves = new ArrayList<>();
    private final List<ChunkReader> chunks;
    private final Iterator<RowGroup> groups;
    private long rowsLeft;

    /** One row, until a batch has shown that rows are short. */
    private int firstStep = 1;
    /** The number in the file of the next row. */
    private long position;

    public BatchReader(ParquetFile file, StructType columns) {
        this(file, new Batch(columns), file.footer().row_groups);
    }

    /** @param groups neighbours in the file */
    public BatchReader(ParquetFile file, Batch batch, List<RowGroup> groups) {
        this(file, batch, groups, new ArrayList<>());
    }

    /** @param chunks one for each leaf, which it adds to. Small files cost less when their readers pass these on. */
    public BatchReader(ParquetFile file, Batch batch, List<RowGroup> groups, List<ChunkReader> chunks) {
        this.file = file;
        this.chunks = chunks;
        this.batch = batch;
        this.groups = groups.iterator();
        if (!file.deleted().isEmpty() && !groups.isEmpty()) {
            List<RowGroup> all = file.footer().row_groups;
            position = all.subList(0, all.indexOf(groups.get(0))).stream()
                    .mapToLong(RowGroup::getNum_rows)
                    .sum();
        }
        bindFields(batch.columns, batch.vectors, file.fileColumns(), List.of());
    }

    /** The same object throughout. */
    public Batch batch() {
        return batch;
    }

    /** Fills the batch again, or returns false at the end. */
    public boolean next() throws IOException {
        while (fill()) {
            long first = position;
            position += batch.size;
            if (first < file.deleted().length()) {
                int[] live = IntStream.range(0, batch.size)
                        .filter(row -> !file.deleted().get(Math.toIntExact(first + row)))
                        .toArray();
                batch.keep(live, live.length);
            }
            if (batch.size > 0) {
                return true;
            }
        }
        return false;
    }

    private boolean fill() throws IOException {
        batch.clear();
        leaves.forEach(LeafAssembler::startBatch);
        while (!batch.isFull() && (rowsLeft > 0 || groups.hasNext())) {
            if (rowsLeft == 0) {
                RowGroup group = groups.next();
                leaves.forEach(leaf -> leaf.open(group));
                rowsLeft = group.num_rows;
            }
            int count = (int)
                    Math.min(rowsLeft, Math.min(batch.capacity - batch.size, Math.max(firstStep, batch.size * 3)));
            for (LeafAssembler leaf : leaves) {
                leaf.read(batch.size, batch.size + count);
            }
            batch.size += count;
            rowsLeft -= count;
        }
        firstStep = batch.size == batch.capacity ? FIRST_STEP_ROWS : 1;
        return batch.size > 0;
    }

    private void bindFields(StructType type, Vector[] vectors, FileColumn.Group group, List<LeafAssembler.Step> path) {
        for (int i = 0; i < vectors.length; i++) {
            FileColumn column = group.fields().get(type.field(i).name());
            if (column != null) {
                bind(type.field(i).name(), vectors[i], column, path);
            }
        }
    }

    private void bind(String name, Vector vector, FileColumn column, List<LeafAssembler.Step> above) {
        List<LeafAssembler.Step> path = new ArrayList<>(above);
        path.add(new LeafAssembler.Step(vector, column));
        if (vector instanceof LeafVector target && column instanceof FileColumn.Leaf leaf) {
            if (chunks.size() == leaves.size()) {
                chunks.add(new ChunkReader());
            }
            leaves.add(new LeafAssembler(file, above, leaf, target, chunks.get(leaves.size())));
        } else if (vector instanceof StructVector struct && column instanceof FileColumn.Group group) {
            bindFields((StructType) struct.type, struct.fields, group, path);
        } else if (vector instanceof ListVector list
                && column instanceof FileColumn.Listing listing
                && listing.isMap() == list.type instanceof MapType) {
            bind(name, list.elements, listing.element(), path);
        } else {
            throw file.unreadable("column " + name + " is " + file.parse(column::type) + " there, but " + vector.type
                    + " in the table");
        }
    }
}
