package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.base.Cancellation;
import dev.weir.base.Progress;
import dev.weir.base.Scratch;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.read.UnreadableFileException;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.value.LeafWriter;
import dev.weir.table.change.RowRouter;
import dev.weir.table.change.WriteContext;
import dev.weir.table.store.Stores;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The files of one load, each with a reader for its format. Whatever goes wrong with one is told with its name. */
final class SourceSet implements Closeable {
    private static final int MAGIC_BYTES = 4;

    private final Map<Sources.Found, RowSource> sources = new LinkedHashMap<>();
    private final FieldRules rules;
    private Progress progress = new Progress("", 0, Text::bytes);
    private final Cancellation cancellation;
    private final Scratch scratch;
    private final List<Path> scratchFiles = new ArrayList<>();

    interface Step {
        void run(Sources.Found file, RowSource source) throws IOException;
    }

    SourceSet(List<Sources.Found> files, LoadOptions options, ZoneId zone, WriteContext context) throws IOException {
        this.rules = new FieldRules(List.of(), List.of(), Map.of(), Map.of(), zone);
        this.cancellation = context.cancellation();
        this.scratch = context.budget().scratch();
        DayOrders orders = new DayOrders(this::findDayOrders);
        for (Sources.Found found : files) {
            Sources.Found file = found.watchedBy(share -> progress.reach((long) (share * found.bytes())));
            cancellation.check();
            sources.put(
                    file,
                    switch (options.format() != null ? options.format() : formatOf(file)) {
                        case PARQUET -> new ParquetSource(file);
                        case ORC -> new OrcSource(local(file), rules, file.reached());
                        case AVRO -> new AvroSource(local(file), scratchFile(), rules, file.reached());
                        case JSON -> new JsonSource(file, rules, context.threads());
                        case CSV -> new CsvSource(file, options.csv(), rules, orders, context.threads());
                    });
        }
    }

    private Path local(Sources.Found file) throws IOException {
        if (Stores.isLocal(file.path())) {
            return Path.of(file.path());
        }
        Path copy = scratchFile();
        try (InputStream in = file.content().newStream();
                OutputStream out = Scratch.append(copy)) {
            in.transferTo(out);
        }
        return copy;
    }

    private Path scratchFile() throws IOException {
        Path file = scratch.newFile();
        scratchFiles.add(file);
        return file;
    }

    @Override
    public void close() throws IOException {
        for (Path file : scratchFiles) {
            Files.deleteIfExists(file);
        }
    }

    private static LoadOptions.Format formatOf(Sources.Found file) throws IOException {
        String extension =
                file.name().toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "").replaceFirst(".*\\.", "");
        if (extension.matches("csv|tsv|txt")) {
            return LoadOptions.Format.CSV;
        }
        if (extension.matches("jsonl?|ndjson")) {
            return LoadOptions.Format.JSON;
        }
        String magic;
        try (InputStream in = file.store().open(file.path()).newStream()) {
            magic = new String(in.readNBytes(MAGIC_BYTES), StandardCharsets.ISO_8859_1);
        }
        if (magic.equals("PAR1")) {
            return LoadOptions.Format.PARQUET;
        }
        if (magic.startsWith("ORC")) {
            return LoadOptions.Format.ORC;
        }
        if (magic.equals("Obj\1")) {
            return LoadOptions.Format.AVRO;
        }
        throw new WeirException(
                "cannot load " + file.path()
                        + ": it is not Parquet, ORC or Avro, nor named .csv or .jsonl; leave it out, save it as CSV, or pass --format");
    }

    /** The keys of the sources' {@code key=value} directories. */
    List<String> directoryKeys() {
        return sources.keySet().stream()
                .flatMap(file -> file.directories().keySet().stream())
                .distinct()
                .toList();
    }

    Set<Sources.Found> files() {
        return sources.keySet();
    }

    FieldRules rules() {
        return rules;
    }

    private void findDayOrders() {
        sources.forEach((file, source) -> named(file, source, (unused, reader) -> {
            if (reader instanceof CsvSource csv) {
                csv.findDayOrders();
            }
        }));
    }

    /**
     * @param fixed the one partition that may get rows, if any; its values go ahead of those of the directories
     * @param guesses if not null, they are shown every value of the CSV files
     */
    void readInto(RowRouter router, Map<String, @Nullable String> fixed, @Nullable Map<String, ColumnGuess> guesses) {
        StructType columns = router.columns();
        forEach("loading", (file, source) -> {
            for (String key : file.discovered()) {
                if (!columns.has(key)) {
                    throw RowSource.extraColumn("a directory for " + key);
                }
            }
            Map<String, @Nullable String> values = new HashMap<>(file.directories());
            values.putAll(fixed);
            if (values.isEmpty()
                    && !router.isPartitioned()
                    && source instanceof ParquetSource parquet
                    && parquet.spliceInto(router, columns)) {
                return;
            }
            RowSource.Sink sink = batch -> {
                values.forEach((key, value) -> fill(batch, key, value));
                router.add(batch);
            };
            if (source instanceof CsvSource csv) {
                csv.read(columns, sink, guesses);
            } else {
                source.read(columns, sink);
            }
        });
    }

    /** Makes the router count the partition with these values, which must be the only one that has got rows. */
    void requireOnly(RowRouter router, Map<String, @Nullable String> partition) throws IOException {
        Batch row = new Batch(router.columns());
        row.size = 1;
        partition.forEach((key, value) -> fill(row, key, value));
        router.include(router.partitionOf(row));
        if (router.partitions().size() > 1) {
            throw new WeirException(
                    "the files have rows of partitions other than the one named; leave the PARTITION clause out, and each row goes to its own");
        }
    }

    private void fill(Batch batch, String key, @Nullable String value) {
        int column = batch.columns.indexOf(key);
        if (value == null || column < 0 || !(batch.vectors[column] instanceof LeafVector leaf)) {
            return;
        }
        LeafWriter writer = new LeafWriter(leaf, key, rules);
        byte[] bytes = value.getBytes(UTF_8);
        try {
            for (int row = 0; row < batch.size; row++) {
                if (!leaf.present[row]) {
                    writer.validText(row, bytes, 0, bytes.length);
                }
            }
        } catch (BadRecordException e) {
            throw new WeirException("its partition value is wrong: " + e.getMessage(), e);
        }
    }

    void forEach(String job, Step step) {
        progress = new Progress(
                job, files().stream().mapToLong(Sources.Found::bytes).sum(), Text::bytes);
        try (Progress reading = progress) {
            sources.forEach((file, source) -> {
                cancellation.check();
                named(file, source, step);
                reading.finish(file.bytes());
            });
        }
    }

    private static void named(Sources.Found file, RowSource source, Step step) {
        try {
            step.run(file, source);
        } catch (CancellationException | UnreadableFileException | BadFile e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new BadFile(
                    file, e instanceof UncheckedIOException unchecked ? requireNonNull(unchecked.getCause()) : e);
        }
    }

    private static final class BadFile extends WeirException {
        BadFile(Sources.Found file, Exception cause) {
            super(
                    "cannot load " + file.path() + ": "
                            + (cause instanceof CharacterCodingException
                                    ? "it has bytes that are not text in the encoding; save it as UTF-8, or for CSV pass --encoding, such as windows-1252"
                                    : requireNonNullElse(cause.getMessage(), "it is damaged (" + cause + ")")),
                    cause);
        }
    }
}
