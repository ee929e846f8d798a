package dev.weir.sql.engine;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.base.Parallel;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.read.Excerpt;
import dev.weir.columnar.read.FileCheck;
import dev.weir.columnar.read.LocalFile;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.read.ValueRange;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.table.FileIndex;
import dev.weir.table.TableView;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * The files of one statement, on local disk. DuckDB checks no checksum, so what it will read is checked here first.
 */
public final class QueryFiles {

    private static final int REQUESTS = 8;

    /**
     * @param sql a query for the table's columns, and then {@link Scope#FILE} and {@link Scope#ROW}
     * @param files those that statistics did not rule out, which {@link Scope#FILE} counts
     */
    public record Scan(String sql, List<DataFile> files) {}

    private record Copy(Path local, String original) {
        ParquetFile openFooter(TableView view) throws IOException {
            return ParquetFile.openFooter(new LocalFile(local), original)
                    .resolve(view.index().fieldIds());
        }
    }

    /** One file as one scan reads it. */
    private record Part(DataFile file, StructType columns, List<ValueRange> ranges, boolean keepsPlaces) {}

    /**
     * @param columns those that DuckDB will find in it
     * @param partitions its own, or those of a {@link PlacedCopy}
     */
    private record Prepared(Path local, Set<String> columns, List<String> partitions) {}

    private final Engine engine;
    private final Map<DataFile, Copy> wholeFiles = new ConcurrentHashMap<>();
    private final Map<Part, Optional<Prepared>> parts = new ConcurrentHashMap<>();

    public QueryFiles(Engine engine) {
        this.engine = engine;
    }

    /** For a table that is only read. {@link Scope#ROW} means nothing in it. */
    public Scan rows(TableView view, List<DataFile> files, Demand demand) throws IOException {
        return scan(view, files, demand, false);
    }

    /** For a table whose rows must say where they lie. */
    public Scan places(TableView view, List<DataFile> files, Demand demand) throws IOException {
        return scan(view, files, demand, true);
    }

    /** All of a file, deleted rows included, in a copy that outlasts any rewrite. */
    public ParquetFile open(TableView view, DataFile file) throws IOException {
        Copy copy = whole(view, file);
        return ParquetFile.open(new LocalFile(copy.local), copy.original)
                .resolve(view.index().fieldIds());
    }

    public ParquetFile openFooter(TableView view, DataFile file) throws IOException {
        return whole(view, file).openFooter(view);
    }

    private Scan scan(TableView view, List<DataFile> files, Demand demand, boolean keepsPlaces) throws IOException {
        StructType data = view.definition().dataColumns();
        StructType columns = demand.of(data);
        List<ValueRange> ranges = files.isEmpty() ? List.of() : demand.evaluate(data, engine);
        FileIndex index = view.index();
        List<Part> wanted = index.matching(files, ranges).stream()
                .map(file -> new Part(file, columns, ranges, keepsPlaces || index.deletesFor(file) > 0))
                .toList();
        // Impala writes strings with no annotation. DuckDB can take all such columns for text, or none.
        boolean bytesAreText = !DuckSql.type(data).contains("BLOB");
        Parallel.forEach(
                wanted.stream().filter(part -> !parts.containsKey(part)).toList(),
                isLocal(view) ? Runtime.getRuntime().availableProcessors() : REQUESTS,
                part -> parts.put(part, prepare(view, part, bytesAreText)));
        List<DataFile> kept = new ArrayList<>();
        List<Path> paths = new ArrayList<>();
        Set<String> found = new HashSet<>();
        List<String> partitions = new ArrayList<>();
        List<Integer> firstPartitions = new ArrayList<>();
        for (Part part : wanted) {
            requireNonNull(parts.get(part)).ifPresent(prepared -> {
                kept.add(part.file);
                paths.add(prepared.local);
                found.addAll(prepared.columns);
                firstPartitions.add(partitions.size());
                partitions.addAll(prepared.partitions);
            });
        }
        // An empty file brings in the columns and fields that no other has yet. It goes last, since DuckDB plans by the
        // first, and
        // only where it must, since it costs DuckDB the statistics by which it plans joins.
        boolean complete = !paths.isEmpty()
                && columns.fields().stream()
                        .allMatch(field -> !field.type().isNested() && found.contains(field.name()));
        if (!complete) {
            paths.add(engine.export("SELECT " + casts(data, field -> "NULL") + " LIMIT 0", Batch.MAX_ROWS));
        }
        return new Scan(
                "SELECT "
                        + casts(
                                data,
                                field ->
                                        !complete || found.contains(field.name()) ? DuckSql.name(field.name()) : "NULL")
                        + partitionValues(
                                view.definition(),
                                partitions,
                                found.contains(PlacedCopy.PLACE)
                                        ? firstPartitions + "[file_index::BIGINT + 1] + coalesce(" + PlacedCopy.PLACE
                                                + ", 0)"
                                        : "file_index::BIGINT")
                        + ", file_index::INTEGER AS " + Scope.FILE + ", file_row_number AS " + Scope.ROW
                        + " FROM read_parquet(" + DuckSql.list(paths)
                        + ", union_by_name = true, hive_partitioning = false, binary_as_string = " + bytesAreText + ")"
                        + withoutDeleted(index, kept),
                kept);
    }

    /** A join that leaves out deleted rows, if there are any. */
    private String withoutDeleted(FileIndex index, List<DataFile> files) throws IOException {
        if (files.stream().allMatch(file -> index.deletesFor(file) == 0)) {
            return "";
        }
        Path list = engine.newFile();
        try (Writer out = Files.newBufferedWriter(list)) {
            out.write("file,row\n");
            for (int i = 0; i < files.size(); i++) {
                BitSet rows = index.deletedRows(files.get(i));
                for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
                    out.write(i + "," + row + "\n");
                }
            }
        }
        return " ANTI JOIN (FROM read_csv(" + DuckSql.text(list) + ", auto_detect = false, header = true,"
                + " columns = {weir_gone_file: 'INTEGER', weir_gone_row: 'BIGINT'}))"
                + " ON weir_gone_file = file_index::INTEGER AND weir_gone_row = file_row_number";
    }

    private static String casts(StructType columns, Function<Field, String> value) {
        return columns.fields().stream()
                .map(field -> DuckSql.cast(value.apply(field), field.type()) + " AS " + DuckSql.name(field.name()))
                .collect(joining(", "));
    }

    /** Select items, each after a comma, for the partition columns of the path at an index. */
    public static String partitionValues(TableDefinition definition, List<String> paths, String index) {
        List<List<@Nullable String>> values =
                paths.stream().map(PartitionPath::values).toList();
        StringBuilder items = new StringBuilder();
        List<Field> keys = definition.partitionColumns().fields();
        for (int i = 0; i < keys.size(); i++) {
            List<@Nullable String> column = new ArrayList<>();
            for (List<@Nullable String> path : values) {
                column.add(path.get(i));
            }
            items.append(", TRY_CAST(" + DuckSql.list(column) + " AS "
                    + DuckSql.type(keys.get(i).type()) + "[])[" + index + " + 1] AS "
                    + DuckSql.name(keys.get(i).name()));
        }
        return items.toString();
    }

    /** A checked local file, or none if no row can match. */
    private Optional<Prepared> prepare(TableView view, Part part, boolean bytesAreText) throws IOException {
        if (view.index().unplaced(part.file) != null) {
            PlacedCopy copy = PlacedCopy.of(view, part.file, part.columns, engine);
            return Optional.of(
                            new Prepared(copy.local(), Set.copyOf(copy.columns().names()), copy.partitions()))
                    .filter(rows -> !rows.partitions.isEmpty());
        }
        boolean all =
                part.ranges.isEmpty() && part.columns.equals(view.definition().dataColumns());
        if (!all && !isLocal(view) && !wholeFiles.containsKey(part.file)) {
            return view.access(part.file, path -> {
                try (ParquetFile file = view.table().store().footer(path)) {
                    return excerpt(file.resolve(view.index().fieldIds()), part);
                }
            });
        }
        Copy copy = whole(view, part.file);
        try (ParquetFile file = copy.openFooter(view)) {
            if (matchingGroups(file, part).isEmpty()
                    || file.isRenamed()
                    || (!bytesAreText && Excerpt.mistakesText(file, part.columns))) {
                return excerpt(file, part);
            }
            engine.memory.requireRoomFor(file, matchingGroups(file, part), part.columns);
            FileCheck.columns(file, file.footer().row_groups, part.columns);
            FileCheck.indexes(file);
            return Optional.of(
                    new Prepared(copy.local, file.fileColumns().fields().keySet(), List.of(part.file.partition())));
        } catch (FileNotFoundException | NoSuchFileException e) {
            throw new CommitRefusedException("a file was moved while the statement read it");
        }
    }

    private Optional<Prepared> excerpt(ParquetFile file, Part part) throws IOException {
        List<RowGroup> groups = matchingGroups(file, part);
        if (groups.isEmpty()) {
            return Optional.empty();
        }
        engine.memory.requireRoomFor(file, groups, part.columns);
        Path local = engine.newCopyOf(file.name());
        Excerpt.write(file, part.keepsPlaces ? file.footer().row_groups : groups, part.columns, local);
        return Optional.of(new Prepared(local, file.fileColumns().fields().keySet(), List.of(part.file.partition())));
    }

    private static List<RowGroup> matchingGroups(ParquetFile file, Part part) {
        return file.footer().row_groups.stream()
                .filter(group ->
                        group.num_rows > 0 && part.ranges.stream().allMatch(range -> range.mayMatch(file, group)))
                .toList();
    }

    private Copy whole(TableView view, DataFile file) throws IOException {
        Copy copy = wholeFiles.get(file);
        if (copy == null) {
            copy = view.access(file, path -> new Copy(fetch(view.table().store(), path), path));
            wholeFiles.put(file, copy);
        }
        return copy;
    }

    /** A local name for a file of any store. A hard link keeps the file's bytes whatever a rewrite then does. */
    private Path fetch(Store store, String path) throws IOException {
        Path local = engine.newCopyOf(path);
        if (!Stores.isLocal(path)) {
            try (InputStream in = store.open(path).newStream()) {
                Files.copy(in, local);
            }
            return local;
        }
        try {
            return Files.createLink(local, Path.of(path).toRealPath());
        } catch (NoSuchFileException e) {
            throw e;
        } catch (FileSystemException otherDevice) {
            return Files.createSymbolicLink(local, Path.of(path));
        }
    }

    private static boolean isLocal(TableView view) {
        return Stores.isLocal(view.table().location());
    }
}
