package dev.weir.compactor;

import dev.weir.base.Parallel;
import dev.weir.base.Progress;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ChunkReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.sort.Sorter;
import dev.weir.columnar.splice.SpliceLanes;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.change.SortOrder;
import dev.weir.table.change.WriteContext;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Writes the rows of some files of one partition again, as few files. */
final class Packer {
    /** Where there are threads to spare, a lane has so many of its next inputs fetched and their footers parsed. */
    private static final int FILES_AHEAD = 4;

    private final PendingRewrite rewrite;
    private final StructType columns;
    private final WriteOptions options;
    private final WriteContext context;
    private final List<DataFile> inputs;
    private final CrossCheck check;
    private final Progress progress;

    Packer(
            PendingRewrite rewrite,
            List<DataFile> inputs,
            WriteOptions options,
            WriteContext context,
            Progress progress) {
        this.rewrite = rewrite;
        this.columns = rewrite.base().definition().dataColumns();
        this.inputs = inputs;
        this.options = options;
        this.context = context;
        this.progress = progress;
        this.check = CrossCheck.sameRowsAs(inputs);
    }

    void commit() throws IOException {
        inputs.forEach(rewrite::retire);
        rewrite.expect(check);
        rewrite.commit();
    }

    void sort(SortOrder order, long memoryBytes, int threads, FileSeries.Sink sink) throws IOException {
        int count = Math.max(1, Math.min(threads, inputs.size()));
        try (BufferPool pool = new BufferPool(context.budget(), columns, options);
                Sorter sorter =
                        new Sorter(columns, order.columns(), context.budget().scratch(), memoryBytes, count)) {
            Parallel.forEach(IntStream.range(0, count).boxed().toList(), count, lane -> {
                Batch batch = new Batch(columns);
                List<ChunkReader> chunks = new ArrayList<>();
                read(SpliceLanes.share(inputs, lane, count), 0, file -> {
                    BatchReader reader = new BatchReader(file, batch, file.footer().row_groups, chunks);
                    while (reader.next()) {
                        sorter.lanes().get(lane).add(batch);
                    }
                });
            });
            FileSeries series = new FileSeries(pool, sink);
            sorter.drainTo(series);
            series.endFile();
        }
    }

    void splice(int threads, FileSeries.Sink sink) throws IOException {
        SpliceLanes lanes = new SpliceLanes(context.budget(), columns, options);
        int count = lanes.count(DataFile.bytes(inputs), threads);
        int ahead = threads > count && context.budget().cores().free() > 0 ? FILES_AHEAD : 0;
        lanes.run(inputs, count, (files, splicer) -> read(files, ahead, splicer::append), sink);
    }

    private void read(List<DataFile> files, int ahead, Parallel.Action<ParquetFile> reader) throws IOException {
        try (ReadAhead opened = new ReadAhead(rewrite, files, ahead)) {
            for (DataFile file : files) {
                try (ParquetFile input = opened.next()) {
                    check.addInput(input);
                    reader.run(input);
                    if (input.holdsInstants() != options.instants()) {
                        throw new CommitRefusedException(input.name() + " could not be read when the work was planned");
                    }
                }
                context.cancellation().check();
                progress.finish(file.bytes());
            }
        }
    }
}
