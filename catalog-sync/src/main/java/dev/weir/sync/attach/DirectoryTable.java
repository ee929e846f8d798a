package dev.weir.sync.attach;

import dev.weir.columnar.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.read.UnreadableFileException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.sync.reconcile.PartitionTree;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A directory of Parquet files as a table: its footers give the columns, and its {@code key=value} paths the keys. */
final class DirectoryTable {
    private static final Logger LOG = LoggerFactory.getLogger(DirectoryTable.class);
    private static final int READERS = 8;

    record Found(String partition, FileInfo file, long rows) {}

    private final Store store;
    private final String root;
    private final SortedMap<String, List<FileInfo>> directories;
    private StructType columns = StructType.EMPTY;

    DirectoryTable(Store store, String root) throws IOException {
        this.store = store;
        this.root = root;
        refuseOtherFormats();
        this.directories = PartitionTree.walk(store, root);
    }

    /** Leaves out the directories that a metastore does not list. */
    void keepOnly(Set<String> partitions) {
        directories.keySet().retainAll(partitions);
    }

    /**
     * Reads every footer, so that nothing is committed of a table with a bad file.
     *
     * @param infer whether to gather the columns too
     */
    List<Found> read(boolean infer) throws IOException {
        record Footer(Found found, String path, StructType columns) {}
        List<Callable<Footer>> reads = new ArrayList<>();
        directories.forEach((partition, files) -> files.forEach(file -> {
            String path = PartitionPath.join(root, partition, file.name());
            if (file.isDirectory()) {
                String kind = file.name().matches("(base|delta|delete_delta)_\\d+.*")
                        ? "belongs to a Hive ACID table"
                        : "is not a key=value directory";
                throw new WeirException(
                        path + " " + kind + ", and Weir takes only plain Parquet tables; move it out of the table");
            }
            if (file.bytes() > 0) {
                reads.add(() -> {
                    try (ParquetFile parquet = ParquetFile.openFooter(store.open(path), path)) {
                        return new Footer(
                                new Found(partition, file, parquet.rows()),
                                path,
                                infer ? parquet.columns() : StructType.EMPTY);
                    } catch (UnreadableFileException e) {
                        throw new WeirException(e.getMessage() + "; move it out of the table", e);
                    }
                });
            }
        }));
        ExecutorService readers = Executors.newFixedThreadPool(READERS);
        try {
            List<Found> found = new ArrayList<>();
            Deque<Future<Footer>> pending = new ArrayDeque<>();
            reads.forEach(read -> pending.add(readers.submit(read)));
            while (!pending.isEmpty()) {
                Footer footer = pending.remove().get();
                addColumns(footer.path(), footer.columns());
                found.add(footer.found());
                if (found.size() % 10_000 == 0) {
                    LOG.info("read {} of {} footers", found.size(), reads.size());
                }
            }
            return found;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException failure) {
                throw failure;
            }
            throw new IOException(String.valueOf(e.getCause()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } finally {
            readers.shutdownNow();
        }
    }

    TableDefinition infer(List<Found> files) {
        if (files.isEmpty()) {
            throw new WeirException("there is no Parquet file under " + root + "; check the location");
        }
        String first = files.get(0).partition();
        List<String> keys = PartitionTree.keysOf(first);
        Set<String> partitions = new TreeSet<>();
        files.forEach(file -> partitions.add(file.partition()));
        for (String partition : partitions) {
            if (!PartitionTree.keysOf(partition).equals(keys)) {
                throw new WeirException(root + " has files in both " + PartitionPath.describe(first) + " and "
                        + PartitionPath.describe(partition) + "; every file must lie under the same partition keys");
            }
        }
        StructType all = columns;
        for (int i = 0; i < keys.size(); i++) {
            int level = i;
            if (all.indexOf(keys.get(i)) < 0) {
                all = all.with(new Field(
                        keys.get(i),
                        typeOf(partitions.stream()
                                .map(path -> PartitionPath.values(path).get(level))
                                .filter(Objects::nonNull)
                                .toList())));
            }
        }
        return new TableDefinition(
                all, keys.stream().map(PartitionKey::identity).toList());
    }

    /** A type under which each value is still spelled as its directory is: {@code month=01} stays text. */
    private static DataType typeOf(List<String> values) {
        if (values.isEmpty()) {
            return Primitive.STRING;
        }
        if (values.stream().allMatch(value -> value.matches("0|-?[1-9]\\d{0,8}"))) {
            return Primitive.INT;
        }
        if (values.stream().allMatch(value -> value.matches("0|-?[1-9]\\d{0,17}"))) {
            return Primitive.BIGINT;
        }
        return values.stream().allMatch(DirectoryTable::isDate) ? Primitive.DATE : Primitive.STRING;
    }

    private static boolean isDate(String value) {
        try {
            return LocalDate.parse(value).toString().equals(value);
        } catch (DateTimeParseException e) {
            return false;
        }
    }

    private void addColumns(String path, StructType more) {
        if (!more.equals(columns)) {
            columns = (StructType) Widening.union(columns, more, path, "");
        }
    }

    private void refuseOtherFormats() throws IOException {
        for (FileInfo child : store.list(root)) {
            String kind = switch (child.name()) {
                case "_delta_log" -> "a Delta Lake table";
                case ".hoodie" -> "a Hudi table";
                case "_spark_metadata" -> "a Spark streaming sink, whose log names its files";
                case "metadata" ->
                    child.isDirectory()
                                    && store.list(root + "/metadata").stream()
                                            .anyMatch(file -> file.name().contains(".metadata.json"))
                            ? "an Iceberg table"
                            : null;
                default -> null;
            };
            if (kind != null) {
                throw new WeirException(
                        root + " is " + kind + ", and Weir takes only plain Parquet tables; copy it into one first");
            }
        }
    }
}
