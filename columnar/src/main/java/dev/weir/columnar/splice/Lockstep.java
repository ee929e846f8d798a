package dev.weir.columnar.splice;

import dev.weir.columnar.read.FileColumn;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.FileBuffer;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.WriteOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.RowGroup;

/**
 * Carries row groups into a series a page at a time, all columns abreast. Every column's next page is known to fit
 * before any goes further, so that a file can end at the row which they have all reached.
 */
final class Lockstep {
    /** A file ends between pages only if it then has this share of the file size. */
    private static final double FULL = 0.92;

    private final FileEdits edits;
    private final FileSeries series;
    private final List<Stretch> stretches = new ArrayList<>();
    private final long rows;
    private final boolean cuts;

    /** The rows that the series has been told of, dropped ones included. */
    private long counted;

    /** @param cuts false puts all the rows in one file, whatever its size */
    Lockstep(
            ParquetFile file,
            List<RowGroup> groups,
            StructType columns,
            FileEdits edits,
            FileSeries series,
            boolean cuts)
            throws IOException {
        this.cuts = cuts;
        this.edits = edits;
        this.series = series;
        this.rows = groups.stream().mapToLong(RowGroup::getNum_rows).sum();
        List<Field> others = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            Field field = columns.field(i);
            FileColumn.Leaf leaf = edits.changed().contains(field) ? null : Splicer.directLeaf(file, groups, field);
            if (leaf == null) {
                others.add(field);
            } else {
                stretches.add(new PageStretch(file, groups, leaf, i, !cuts));
            }
        }
        if (!others.isEmpty()) {
            stretches.add(new BatchStretch(
                    file,
                    groups,
                    new StructType(others),
                    columns,
                    edits.patches().run()));
        }
    }

    /** Returns how many rows it has dealt with: fewer than all if pages are too coarse to fill a file with. */
    long run() throws IOException {
        aim();
        long at = 0;
        while (at < rows) {
            long reach = rows;
            long maxBytes = 0;
            for (Stretch stretch : stretches) {
                while (stretch.end == at) {
                    stretch.advance();
                }
                reach = Math.min(reach, stretch.end);
                maxBytes += stretch.maxBytes;
            }
            if (cuts && !hasRoom(maxBytes) && !(endsFileAt(at) && hasRoom(maxBytes))) {
                return at;
            }
            long row = reach;
            List<Stretch> ending =
                    stretches.stream().filter(stretch -> stretch.end == row).toList();
            series.buffer().fillSideBySide(ending, maxBytes, stretch -> stretch.writeUpTo(row, edits));
            at = reach;
            series.buffer().endRows(0);
            series.pool().relieve();
        }
        countUpTo(rows);
        return rows;
    }

    private void aim() throws IOException {
        for (Stretch stretch : stretches) {
            stretch.aimAt(series.buffer());
        }
    }

    private boolean hasRoom(long bytes) throws IOException {
        WriteOptions options = series.pool().options();
        // Bloom filters grow by doubling, to a sixteenth of the file.
        long needed = bytes + (options.bloomFilters().isEmpty() ? 0 : options.fileBytes() / 16);
        FileBuffer buffer = series.buffer();
        if (needed > buffer.room() && needed < options.fileBytes() * (1 - FULL)) {
            buffer.settle();
        }
        return needed <= buffer.room();
    }

    /** Brings every column to this row, and ends the file there if that has filled it. */
    private boolean endsFileAt(long row) throws IOException {
        for (Stretch stretch : stretches) {
            stretch.writeUpTo(row, edits);
        }
        countUpTo(row);
        long fullBytes = (long) (series.pool().options().fileBytes() * FULL);
        if (series.buffer().maxBytes() >= fullBytes) {
            series.buffer().settle();
        }
        if (series.buffer().maxBytes() < fullBytes) {
            return false;
        }
        series.endFile();
        aim();
        return true;
    }

    private void countUpTo(long row) {
        series.buffer().endRows(row - counted - edits.droppedAmong(counted, row).cardinality());
        counted = row;
    }
}
