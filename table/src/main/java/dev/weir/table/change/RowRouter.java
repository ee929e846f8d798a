package dev.weir.table.change;

import static java.util.Objects.requireNonNullElse;

import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.FileEdits;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.SealedFile;
import dev.weir.table.Change;
import dev.weir.table.Spellings;
import dev.weir.table.TableView;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes rows that have all of a table's columns into the files of their partitions. */
public final class RowRouter implements Closeable {

    private final WriteContext context;
    private final Spellings spellings;
    private final TableDefinition definition;
    private final StructType columns;
    private final Partitioner partitioner;
    private final StructType data;
    private final PartitionBuffers<String> buffers;
    private final Set<String> partitions = new HashSet<>();
    private final Map<List<@Nullable String>, String> existing = new HashMap<>();

    private long rows;
    private long files;

    /** In a dry run files are counted but go nowhere. */
    public RowRouter(WriteContext context, TableView view, TableDefinition definition, Change change) {
        this.context = context;
        this.spellings = view.table().spellings();
        this.definition = definition;
        this.columns = definition.queryColumns();
        this.data = definition.dataColumns();
        this.partitioner = partitioner(definition::isComputed);
        this.buffers = new PartitionBuffers<>(
                context.budget(),
                data,
                context.settings(view.table().name()).write(definition),
                new PartitionBuffers.Owner<>() {
                    @Override
                    public String opened(String partition) {
                        return partition;
                    }

                    @Override
                    public void closed(ClosedFile closed, String partition, long openedMillis) throws IOException {
                        try (SealedFile file = closed.file()) {
                            context.cancellation().check();
                            files++;
                            if (!context.isDryRun()) {
                                change.add(partition, file, null);
                            }
                        }
                    }
                });
        view.snapshot().partitions().forEach(partition -> existing.put(canonical(partition.path()), partition.path()));
    }

    private Partitioner partitioner(Predicate<PartitionKey> computed) {
        List<PartitionKey> keys = definition.partitionBy().stream()
                .map(key -> computed.test(key) ? key : PartitionKey.identity(key.name()))
                .toList();
        return new Partitioner(new TableDefinition(columns, keys, definition.timeZone(), definition.properties()));
    }

    public long rows() {
        return rows;
    }

    public long files() {
        return files;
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
            add("", file, FileEdits.NONE);
            return;
        }
        for (BatchReader reader = new BatchReader(file, columns); reader.next(); ) {
            add(reader.batch());
        }
    }

    public boolean isPartitioned() {
        return !definition.partitionBy().isEmpty();
    }

    /** Adds a file whose rows are all of one partition, keeping what pages it can. */
    public void add(String partition, ParquetFile file, FileEdits edits) throws IOException {
        long kept = file.rows() - edits.dropped().cardinality();
        if (kept > 0) {
            buffers.append(include(partition), file, edits);
            buffers.relieve(false);
            rows += kept;
        }
    }

    /** Adds the first {@code count} rows of a selection, from a batch of the data columns. */
    public void add(String partition, Batch batch, int[] selection, int count) throws IOException {
        if (count > 0) {
            buffers.append(include(partition), batch, selection, 0, count, 0);
            buffers.relieve(false);
            rows += count;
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
        rows += batch.size;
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
