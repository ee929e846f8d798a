package dev.weir.compactor;

import dev.weir.base.Parallel;
import dev.weir.base.Progress;
import dev.weir.base.Scratch;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.sort.Sorter;
import dev.weir.columnar.splice.Splicer;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.SealedFile;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.change.SortOrder;
import dev.weir.table.change.WriteContext;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Writes the rows of some files of one partition again, as few files. */
final class Packer {
    /** A lane ends in a part-filled file whose rows are written twice, so it must be long enough to pay for that. */
    private static final int MIN_FILES_PER_LANE = 2;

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
                read(share(lane, count), 0, file -> {
                    for (BatchReader reader = new BatchReader(file, batch, file.footer().row_groups); reader.next(); ) {
                        sorter.lanes().get(lane).add(batch);
                    }
                });
            });
            FileSeries series = new FileSeries(pool, sink);
            sorter.drainTo(series);
            series.endFile();
        }
    }

    /** Each thread takes a lane of neighbouring files, which keeps whatever order the rows arrived in. */
    void splice(int threads, FileSeries.Sink sink) throws IOException {
        int count =
                (int) Math.max(1, Math.min(threads, DataFile.bytes(inputs) / options.fileBytes() / MIN_FILES_PER_LANE));
        List<Lane> lanes = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            lanes.add(new Lane(share(i, count), sink));
        }
        try {
            int ahead = threads > count && context.budget().cores().free() > 0 ? FILES_AHEAD : 0;
            Parallel.forEach(lanes, count, lane -> read(lane.files, ahead, lane.splicer::append));
            Lane fullest = Collections.max(
                    lanes, Comparator.comparingLong(lane -> lane.series.buffer().maxBytes()));
            for (Lane lane : lanes) {
                if (lane != fullest) {
                    lane.handLastFileTo(fullest);
                }
            }
            fullest.series.endFile();
        } finally {
            for (Lane lane : lanes) {
                lane.series.pool().close();
            }
        }
    }

    private List<DataFile> share(int lane, int lanes) {
        return inputs.subList(inputs.size() * lane / lanes, inputs.size() * (lane + 1) / lanes);
    }

    private final class Lane {
        final List<DataFile> files;
        final FileSeries series;
        final Splicer splicer;

        Lane(List<DataFile> files, FileSeries.Sink sink) {
            this.files = files;
            this.series = new FileSeries(new BufferPool(context.budget(), columns, options), sink);
            this.splicer = new Splicer(series);
        }

        void handLastFileTo(Lane other) throws IOException {
            if (series.buffer().rows() == 0) {
                return;
            }
            Path path = context.budget().scratch().newFile();
            try {
                try (SealedFile last = series.buffer().seal();
                        OutputStream out = new BufferedOutputStream(Scratch.append(path))) {
                    last.writeTo(out);
                }
                try (ParquetFile last = ParquetFile.open(path)) {
                    other.splicer.append(last);
                }
            } finally {
                Files.delete(path);
            }
        }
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
