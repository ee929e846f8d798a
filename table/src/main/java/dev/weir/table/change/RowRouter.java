package dev.weir.table.change;

import static java.util.Objects.requireNonNullElse;

import dev.weir.base.Parallel;
import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.SpliceLanes;
import dev.weir.columnar.splice.Splicer;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.SealedFile;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.Change;
import dev.weir.table.Spellings;
import dev.weir.table.TableView;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.partition.Partitioner;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes rows that have all of a table's columns into the files of their partitions. */
public final class RowRouter implements Closeable {
    public interface Copier {
        /** Returns the rows that it kept. */
        long copy(DataFile file, Splicer into) throws IOException;
    }

    private final WriteContext context;
    private final Change change;
    private final WriteOptions options;
    private final Spellings spellings;
    private final TableDefinition definition;
    private final StructType columns;
    private final Partitioner partitioner;
    private final StructType data;
    private final PartitionBuffers<String> buffers;
    private final Set<String> partitions = new HashSet<>();
    private final Map<List<@Nullable String>, String> existing = new HashMap<>();

    private final AtomicLong rows = new AtomicLong();
    private final AtomicLong files = new AtomicLong();

    /** In a dry run files are counted but go nowhere. */
    public RowRouter(WriteContext context, TableView view, TableDefinition definition, Change change) {
        this.context = context;
        this.spellings = view.table().spellings();
        this.definition = definition;
        this.columns = definition.queryColumns();
        this.data = definition.dataColumns();
        this.partitioner = partitioner(definition::isComputed);
        this.change = change;
        this.options = context.settings(view.table().name()).write(definition);
        this.buffers = new PartitionBuffers<>(context.budget(), data, options, new PartitionBuffers.Owner<>() {
            @Override
            public String opened(String partition) {
                return partition;
            }

            @Override
            public void closed(ClosedFile closed, String partition, long openedMillis) throws IOException {
                try (SealedFile file = closed.file()) {
                    store(partition, file);
                }
            }
        });
        view.snapshot().partitions().forEach(partition -> existing.put(canonical(partition.path()), partition.path()));
    }

    private void store(String partition, SealedFile file) throws IOException {
        context.cancellation().check();
        files.incrementAndGet();
        if (!context.isDryRun()) {
            change.add(partition, file, null);
        }
    }

    private Partitioner partitioner(Predicate<PartitionKey> computed) {
        List<PartitionKey> keys = definition.partitionBy().stream()
                .map(key -> computed.test(key) ? key : PartitionKey.identity(key.name()))
                .toList();
        return new Partitioner(new TableDefinition(columns, keys, definition.timeZone(), definition.properties()));
    }

    public long rows() {
        return rows.get();
    }

    public long files() {
        return files.get();
    }

    public StructType columns() {
        return columns;
    }

    public Set<String> partitions() {
        return partitions;
    }

    /** @param file its columns have the table's names and types; those left out are null */
    public void addAll(ParquetFile file) throws IOException {
        if (!isPartitioned()) {
            splice(file);
            return;
        }
        for (BatchReader reader = new BatchReader(file, columns); reader.next(); ) {
            add(reader.batch());
        }
    }

    public boolean isPartitioned() {
        return !definition.partitionBy().isEmpty();
    }

    /** Adds a file to an unpartitioned table, keeping what pages it can. */
    public void splice(ParquetFile file) throws IOException {
        if (file.rows() > 0) {
            buffers.append(include(""), file);
            buffers.relieve(false);
            rows.addAndGet(file.rows());
        }
    }

    /** Adds rows of files, each of which keeps some, to the partitions that they are in. It uses several threads. */
    public void copy(List<DataFile> sources, Copier copier) throws IOException {
        Map<String, List<DataFile>> byPartition = new HashMap<>();
        for (DataFile file : sources) {
            byPartition
                    .computeIfAbsent(include(file.partition()), path -> new ArrayList<>())
                    .add(file);
        }
        SpliceLanes lanes = new SpliceLanes(context.budget(), data, options);
        long totalBytes = DataFile.bytes(sources);
        Parallel.forEach(List.copyOf(byPartition.entrySet()), context.threads(), partition -> {
            long bytes = DataFile.bytes(partition.getValue());
            lanes.run(
                    partition.getValue(),
                    lanes.count(bytes, SpliceLanes.threadsFor(bytes, totalBytes, context.threads())),
                    (lane, splicer) -> {
                        for (DataFile file : lane) {
                            context.cancellation().check();
                            rows.addAndGet(copier.copy(file, splicer));
                        }
                    },
                    file -> store(partition.getKey(), file));
        });
    }

    /** Adds the first {@code count} rows of a selection, from a batch of the data columns. */
    public void add(String partition, Batch batch, int[] selection, int count) throws IOException {
        if (count > 0) {
            buffers.append(include(partition), batch, selection, 0, count, 0);
            buffers.relieve(false);
            rows.addAndGet(count);
        }
    }

    /** @param batch has the columns of {@link TableDefinition#queryColumns} */
    public void add(Batch batch) throws IOException {
        Batch selected = batch.select(data);
        List<Partitioner.Group> groups = partitioner.split(batch);
        List<String> paths = new ArrayList<>();
        for (Partitioner.Group group : groups) {
            String partition = path(group);
            requireAgreement(batch, group);
            paths.add(include(partition));
        }
        Task.Work appends = () -> {
            for (int i = 0; i < groups.size(); i++) {
                Partitioner.Group group = groups.get(i);
                buffers.append(paths.get(i), selected, group.rows(), group.from(), group.to(), 0);
            }
        };
        // Two values may have one spelling in the table, and a file takes rows only once while they are spread.
        if (Set.copyOf(paths).size() == paths.size()) {
            buffers.spread(selected, batch.size, appends);
        } else {
            appends.run();
        }
        buffers.relieve(false);
        rows.addAndGet(batch.size);
    }

    /** The partition that the batch's one row names by its partition columns. */
    public String partitionOf(Batch row) {
        return respelled(path(partitioner(key -> false).split(row).get(0)));
    }

    /** Counts it among the {@link #partitions} even if it gets no row. Returns its path as the table spells it. */
    public String include(String partition) throws IOException {
        context.cancellation().check();
        String path = respelled(partition);
        String clash = partitions.add(path) && !context.isDryRun() ? spellings.claim(path) : null;
        if (clash != null) {
            throw new WeirException(clash);
        }
        return path;
    }

    private static String path(Partitioner.Group group) {
        if (group.refusal() != null) {
            throw new WeirException(group.refusal());
        }
        return group.partition();
    }

    private void requireAgreement(Batch batch, Partitioner.Group group) {
        for (int level = 0; level < definition.partitionBy().size(); level++) {
            PartitionKey key = definition.partitionBy().get(level);
            if (!definition.isComputed(key)) {
                continue;
            }
            Vector given = batch.vectors[data.size() + level];
            String computed = PartitionPath.values(group.partition()).get(level);
            for (int i = group.from(); i < group.to(); i++) {
                Object value = JavaValues.get(given, group.rows()[i]);
                if ((value instanceof String || value instanceof Long)
                        && !value.toString().equals(requireNonNullElse(computed, ""))) {
                    throw new WeirException("partition " + key.name() + " is " + key.expression() + ", which is "
                            + computed + " for a row that is given " + value + "; correct it, or leave " + key.name()
                            + " out");
                }
            }
        }
    }

    /** Another engine may have made {@code month=01}, which is where rows of {@code month=1} belong. */
    private String respelled(String partition) {
        return existing.getOrDefault(canonical(partition), partition);
    }

    private List<@Nullable String> canonical(String partition) {
        List<@Nullable String> values = PartitionPath.values(partition);
        for (int i = 0; i < values.size(); i++) {
            String value = values.get(i);
            DataType type = columns.field(data.size() + i).type();
            if (value != null && !type.isText() && value.matches("[-+]?\\d+(\\.\\d*)?")) {
                values.set(i, new BigDecimal(value).stripTrailingZeros().toPlainString());
            }
        }
        return values;
    }

    public void finish() throws IOException {
        buffers.closeOlderThan(Long.MAX_VALUE, ClosedFile.Reason.FLUSH);
    }

    @Override
    public void close() throws IOException {
        buffers.close();
    }
}
