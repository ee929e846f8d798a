package dev.weir.columnar.splice;

import dev.weir.base.Parallel;
import dev.weir.base.Scratch;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.SealedFile;
import dev.weir.columnar.write.WriteOptions;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Splices the files of one partition on several threads, into full files and one last one. Each thread takes a lane of
 * neighbouring inputs, which keeps whatever order the rows arrived in.
 */
public record SpliceLanes(MemoryBudget budget, StructType columns, WriteOptions options) {
    /** A lane ends in a part-filled file whose rows are written twice, so it must be long enough to pay for that. */
    private static final int MIN_FILES_PER_LANE = 2;

    public interface Filler<T> {
        void fill(List<T> lane, Splicer splicer) throws IOException;
    }

    /** The threads that fall to inputs of this size, while others are written beside them. */
    public static int threadsFor(long bytes, long totalBytes, int threads) {
        return (int) Math.round((double) threads * bytes / Math.max(1, totalBytes));
    }

    /** How many lanes inputs of this size are worth. */
    public int count(long bytes, int threads) {
        return (int) Math.max(1, Math.min(threads, bytes / options.fileBytes() / MIN_FILES_PER_LANE));
    }

    public static <T> List<T> share(List<T> inputs, int lane, int lanes) {
        return inputs.subList(inputs.size() * lane / lanes, inputs.size() * (lane + 1) / lanes);
    }

    public <T> void run(List<T> inputs, int count, Filler<T> filler, FileSeries.Sink sink) throws IOException {
        List<Splicer> lanes = Stream.generate(
                        () -> new Splicer(new FileSeries(new BufferPool(budget, columns, options), sink)))
                .limit(count)
                .toList();
        try {
            Parallel.forEach(
                    IntStream.range(0, count).boxed().toList(),
                    count,
                    lane -> filler.fill(share(inputs, lane, count), lanes.get(lane)));
            Splicer fullest = Collections.max(
                    lanes,
                    Comparator.comparingLong(lane -> lane.series().buffer().maxBytes()));
            for (Splicer lane : lanes) {
                if (!lane.equals(fullest) && lane.series().buffer().rows() > 0) {
                    handLastFile(lane, fullest);
                }
            }
            fullest.series().endFile();
        } finally {
            for (Splicer lane : lanes) {
                lane.series().pool().close();
            }
        }
    }

    private void handLastFile(Splicer from, Splicer to) throws IOException {
        Path path = budget.scratch().newFile();
        try {
            try (SealedFile last = from.series().buffer().seal();
                    OutputStream out = new BufferedOutputStream(Scratch.append(path))) {
                last.writeTo(out);
            }
            try (ParquetFile last = ParquetFile.open(path)) {
                to.append(last);
            }
        } finally {
            Files.delete(path);
        }
    }
}
