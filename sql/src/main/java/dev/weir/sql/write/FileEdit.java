package dev.weir.sql.write;

import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.ColumnKeeper;
import dev.weir.columnar.splice.FileEdits;
import dev.weir.columnar.splice.Splicer;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.ColumnSink;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.sql.engine.Context;
import dev.weir.table.PendingRewrite;
import dev.weir.table.change.RowRouter;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/** Rewrites single files with their edits. While no row goes, columns that are not set are copied as bytes. */
final class FileEdit {
    private final Context context;
    private final PendingRewrite rewrite;
    private final Path edits;
    private final StructType columns;
    private final List<Field> set;
    private final WriteOptions options;

    FileEdit(Context context, PendingRewrite rewrite, Path edits, Set<String> setColumns) {
        this.context = context;
        this.rewrite = rewrite;
        this.edits = edits;
        this.columns = rewrite.base().definition().dataColumns();
        this.set = columns.fields().stream()
                .filter(field -> setColumns.contains(field.name()))
                .toList();
        this.options = context.settings(rewrite.base().table().name())
                .write(rewrite.base().definition());
    }

    void apply(Edits.Range range) throws IOException {
        DataFile file = range.file();
        if (range.deletions() == rewrite.base().liveRows(List.of(file))) {
            return;
        }
        String order = file.sortedBy();
        boolean staysSorted = order != null
                && set.stream().noneMatch(field -> List.of(order.split(",")).contains(field.name()));
        try (ParquetFile input = rewrite.openInput(file);
                ParquetFile changes = ParquetFile.open(edits);
                BufferPool pool =
                        new BufferPool(context.budget(), columns, options.forInstants(input.holdsInstants()))) {
            FileSeries.Sink sink = rewrite.sink(file.partition(), staysSorted ? order : null);
            FileSeries series = new FileSeries(pool, full -> {
                context.cancellation().check();
                sink.accept(full);
            });
            BitSet dropped = EditCursor.deletedRows(changes, range);
            FileEdits fate = range.deletions() == range.count()
                    ? FileEdits.dropping(dropped)
                    : EditCursor.edits(changes, range, set, dropped);
            boolean copies = dropped.isEmpty()
                    && input.deleted().isEmpty()
                    && file.bytes() <= options.fileBytes()
                    && ColumnKeeper.copiesChunks(input);
            if (!copies) {
                new Splicer(series).appendAlone(input, fate);
            } else if (!series.tryAsOneFile(() -> byColumn(input, changes, range, series))) {
                new Splicer(series).append(input, fate);
            }
            series.endFile();
        }
    }

    private void byColumn(ParquetFile input, ParquetFile changes, Edits.Range range, FileSeries series)
            throws IOException {
        ColumnKeeper keeper = new ColumnKeeper(input);
        for (int i = 0; i < columns.size(); i++) {
            context.cancellation().check();
            Field field = columns.field(i);
            ColumnSink sink = series.buffer().column(i);
            if (set.contains(field)) {
                EditCursor cursor = new EditCursor(changes, range, List.of(field));
                for (BatchReader reader = new BatchReader(input, StructType.of(field)); reader.next(); ) {
                    cursor.applyTo(reader.batch());
                    sink.add(reader.batch().vectors[0], reader.batch().size);
                }
            } else {
                keeper.keep(field, sink);
            }
            series.buffer().endRows(0);
            series.pool().relieve();
        }
        series.buffer().endRows(input.rows());
    }

    /** Leaves the file as it is: the rows that are hit are marked as deleted, and those that change are written anew. */
    void applyBeside(Edits.Range range, RowRouter router) throws IOException {
        try (ParquetFile changes = ParquetFile.open(edits)) {
            rewrite.deleteRows(range.file(), EditCursor.rows(changes, range), context.budget());
            if (range.deletions() == range.count()) {
                return;
            }
            EditCursor cursor = new EditCursor(changes, range, set);
            try (ParquetFile input = rewrite.openInput(range.file()).without(new BitSet())) {
                for (BatchReader reader = new BatchReader(input, columns); !cursor.isSpent() && reader.next(); ) {
                    int changed = cursor.applyTo(reader.batch());
                    router.add(range.file().partition(), reader.batch(), cursor.changed, changed);
                }
            }
        }
    }
}
