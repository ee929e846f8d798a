package dev.weir.table.adopt;

import dev.weir.base.Parallel;
import dev.weir.base.Progress;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.read.UnreadableFileException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** A directory of Parquet files as a table: its footers give the columns, and its {@code key=value} paths the keys. */
public final class TableDirectory {
    private static final int READERS = 8;

    public record Found(String partition, FileInfo file, long rows) {}

    private final Store store;
    private final String root;
    private final SortedMap<String, List<FileInfo>> directories;
    private StructType columns = StructType.EMPTY;

    public TableDirectory(Store store, String root) throws IOException {
        this.store = store;
        this.root = root;
        OtherFormats.refuse(OtherFormats.around(store, root));
        this.directories = PartitionTree.walk(
                store, root, (directory, children) -> OtherFormats.refuse(OtherFormats.at(store, directory, children)));
    }

    /** Leaves out the directories that a metastore does not list. */
    public void keepOnly(Set<String> partitions) {
        directories.keySet().retainAll(partitions);
    }

    /**
     * Reads every footer, so that nothing is committed of a table with a bad file.
     *
     * @param infer whether to gather the columns too
     */
    public List<Found> read(boolean infer) throws IOException {
        List<Found> files = new ArrayList<>();
        directories.forEach((partition, listing) -> listing.forEach(file -> {
            String path = PartitionPath.join(root, partition, file.name());
            if (file.isDirectory()) {

                throw new WeirException(
                        path
                                + " is not a key=value directory, and Weir takes only plain Parquet tables; move it out of the table");
            }
            if (file.name().equals(PartitionTree.SWAP_GUARD)) {
                throw new WeirException(path
                        + " marks a mix of old and new files; run weir sync --once on the table that they are from");
            }
            if (file.bytes() > 0) {
                files.add(new Found(partition, file, 0));
            }
        }));
        // The first file with each schema, so that the columns' order does not depend on the threads'.
        Map<StructType, Integer> schemas = new ConcurrentHashMap<>();
        Progress progress = new Progress("reading footers", files.size(), count -> Text.count(count, "file"));
        Parallel.forEach(IntStream.range(0, files.size()).boxed().toList(), READERS, i -> {
            Found listed = files.get(i);
            try (ParquetFile parquet = store.footer(pathOf(listed))) {
                files.set(i, new Found(listed.partition(), listed.file(), parquet.rows()));
                schemas.merge(infer ? parquet.columns() : StructType.EMPTY, i, Math::min);
            } catch (UnreadableFileException e) {
                throw new WeirException(e.getMessage() + "; move it out of the table", e);
            }
            progress.finish(1);
        });
        progress.close();
        schemas.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .forEachOrdered(schema -> addColumns(pathOf(files.get(schema.getValue())), schema.getKey()));
        return files;
    }

    private String pathOf(Found found) {
        return PartitionPath.join(root, found.partition(), found.file().name());
    }

    public TableDefinition infer(List<Found> files) {
        if (files.isEmpty()) {
            throw new WeirException("there is no Parquet file under " + root + "; check the location");
        }

        List<String> keys = PartitionTree.keysOf(files.get(0).partition());
        requireKeys(files, keys);
        Set<String> partitions = new TreeSet<>();
        files.forEach(file -> partitions.add(file.partition()));
        StructType all = columns;
        for (int i = 0; i < keys.size(); i++) {
            int level = i;
            if (!all.has(keys.get(i))) {
                all = all.with(new Field(
                        keys.get(i),
                        PartitionPath.typeOf(partitions.stream()
                                .map(path -> PartitionPath.values(path).get(level)))));
            }
        }
        return new TableDefinition(
                all, keys.stream().map(PartitionKey::identity).toList());
    }

    /** A file that lies elsewhere would be passed over in silence. */
    public void requireKeys(List<Found> files, List<String> keys) {
        for (Found file : files) {
            if (!PartitionTree.keysOf(file.partition()).equals(keys)) {
                throw new WeirException(pathOf(file) + " is not directly in a partition by " + keys
                        + "; every file must lie under the same partition keys as the table has");
            }
        }
    }

    private void addColumns(String path, StructType more) {
        columns = (StructType) Objects.requireNonNull(Widening.union(columns, more, "", (column, seen, here) -> {
            DataType common = Widening.commonInPlace(seen, here);
            if (common == null) {
                throw new WeirException("column " + column + " is " + here + " in " + path + " but " + seen
                        + " in other files; rewrite or remove the odd files");
            }
            return common;
        }));
    }
}
