package dev.weir.ingest.landing;

import dev.weir.base.Parallel;
import dev.weir.table.PendingAppend;
import dev.weir.table.change.ClosedFile;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/**
 * What is ready for one commit.
 *
 * @param deadLetters lines of JSON
 * @param filtered the records for which {@code where} is not true
 * @param oldestMillis when its first record was read
 */
public record Committable(
        long layout,
        List<ClosedFile> files,
        List<byte[]> deadLetters,
        List<Source> sources,
        long tombstones,
        long filtered,
        long oldestMillis) {

    /** Joins those of one layout, oldest first. */
    public static Committable merge(List<Committable> all) {
        Map<String, Source> sources = new LinkedHashMap<>();
        all.forEach(each -> each.sources.forEach(source -> sources.merge(source.key(), source, Source::plus)));
        return new Committable(
                all.get(0).layout,
                all.stream().flatMap(each -> each.files.stream()).toList(),
                all.stream().flatMap(each -> each.deadLetters.stream()).toList(),
                List.copyOf(sources.values()),
                all.stream().mapToLong(Committable::tombstones).sum(),
                all.stream().mapToLong(Committable::filtered).sum(),
                all.stream().mapToLong(Committable::oldestMillis).min().orElseThrow());
    }

    public long rows() {
        return files.stream().mapToLong(closed -> closed.file().rows()).sum();
    }

    /**
     * Puts it into the append, and releases it. After a failure it can be called again.
     *
     * @param stored gets its files as they are stored, in their order
     */
    public void moveTo(PendingAppend append, int uploads, DataFile[] stored) throws IOException {
        Parallel.forEach(
                IntStream.range(0, stored.length)
                        .filter(i -> stored[i] == null)
                        .boxed()
                        .toList(),
                uploads,
                i -> stored[i] =
                        append.add(files.get(i).partition(), files.get(i).file(), null));
        append.setAside(deadLetters);
        append.consume(sources, tombstones);
        release();
    }

    /** Frees its memory and spill files. */
    public void release() {
        release(files);
    }

    static void release(List<ClosedFile> files) {
        for (ClosedFile closed : files) {
            try {
                closed.file().close();
            } catch (IOException e) {
                LoggerFactory.getLogger(Committable.class).debug("a spill file stays until the process ends", e);
            }
        }
    }
}
