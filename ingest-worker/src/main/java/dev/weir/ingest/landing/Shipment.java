package dev.weir.ingest.landing;

import dev.weir.columnar.write.SealedFile;
import dev.weir.table.Staging;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Source;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is ready for one commit.
 *
 * @param deadLetters lines of JSON
 * @param oldestMillis when its first record was read
 */
public record Shipment(
        long layout,
        List<Parcel> parcels,
        List<byte[]> deadLetters,
        List<Source> sources,
        long tombstones,
        long oldestMillis) {
    public record Parcel(String partition, SealedFile file, CloseReason reason) {
        public DataFile stage(Staging staging) throws IOException {
            return staging.stage(partition, file.rows(), file.maxBytes(), file::writeTo);
        }
    }

    public enum CloseReason {
        SIZE,
        AGE,
        MEMORY,
        SCHEMA,
        FLUSH
    }

    /** Joins shipments of one layout, oldest first. */
    public static Shipment merge(List<Shipment> all) {
        Map<String, Source> sources = new LinkedHashMap<>();
        all.forEach(each -> each.sources.forEach(source -> sources.merge(source.key(), source, Source::plus)));
        return new Shipment(
                all.get(0).layout,
                all.stream().flatMap(each -> each.parcels.stream()).toList(),
                all.stream().flatMap(each -> each.deadLetters.stream()).toList(),
                List.copyOf(sources.values()),
                all.stream().mapToLong(Shipment::tombstones).sum(),
                all.stream().mapToLong(Shipment::oldestMillis).min().orElseThrow());
    }

    public long rows() {
        return parcels.stream().mapToLong(parcel -> parcel.file.rows()).sum();
    }

    public Append.@Nullable DeadLetterFile stageDeadLetters(Staging staging) throws IOException {
        long bytes = deadLetters.stream().mapToLong(line -> line.length).sum();
        return deadLetters.isEmpty()
                ? null
                : staging.stageDeadLetters(deadLetters.size(), bytes, out -> {
                    for (byte[] line : deadLetters) {
                        out.write(line);
                    }
                    return bytes;
                });
    }

    /**
     * Stages, commits, publishes and releases it, in one attempt.
     *
     * @param replayed the commits whose dead letters it stands for
     */
    public void commit(Staging staging, List<Long> replayed) throws IOException {
        try (Closeable unused = this::release) {
            List<DataFile> files = new ArrayList<>();
            for (Parcel parcel : parcels) {
                files.add(parcel.stage(staging));
            }
            staging.publish(staging.commit(
                    new Append(layout, files, stageDeadLetters(staging), sources, tombstones, replayed, List.of())));
        }
    }

    /** Frees its memory and spill files. */
    public void release() throws IOException {
        for (Parcel parcel : parcels) {
            parcel.file.close();
        }
    }
}
