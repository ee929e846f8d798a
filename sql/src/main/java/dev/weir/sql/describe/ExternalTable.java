package dev.weir.sql.describe;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.adopt.TableDirectory;
import dev.weir.table.definition.Annotations;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/**
 * What another engine must be told to read a directory.
 *
 * @param location with its scheme
 * @param suffixed whether every data file's name ends in {@code .parquet}
 */
public record ExternalTable(
        TableName name,
        StructType data,
        StructType partitions,
        String location,
        boolean suffixed,
        Annotations annotations) {

    public static ExternalTable describing(TableView view) {
        Table table = view.table();
        Snapshot snapshot = view.snapshot();
        TableDefinition definition = view.definition();
        return new ExternalTable(
                table.name(),
                definition.dataColumns(),
                definition.partitionColumns(),
                table.store().uri(table.location()),
                snapshot.files()
                        .allMatch(file ->
                                file.foreign() == null || file.foreign().name().endsWith(FileNames.PARQUET)),
                Annotations.of(definition));
    }

    /** Reads every footer, since files may differ in their columns. */
    public static ExternalTable ofDirectory(Stores stores, String path) throws IOException {
        String location = Stores.absolute(path);
        Store store = stores.at(location);
        FileInfo info = store.find(location);
        if (info == null || !info.isDirectory()) {
            throw new WeirException(
                    path
                            + " is neither a table nor a directory; give the directory that holds the files or their partitions");
        }
        TableDirectory directory = new TableDirectory(store, location);
        List<TableDirectory.Found> files = directory.read(true);
        TableDefinition definition = directory.infer(files);
        for (Field column : definition.columns().fields()) {
            if (!column.name().equals(column.source())) {
                throw new WeirException("column '" + column.source()
                        + "' has a name that metastores refuse; weir load copies the files under legal names");
            }
        }
        return new ExternalTable(
                TableName.parse(ColumnNames.legal(location.substring(location.lastIndexOf('/') + 1))
                        .replaceFirst("^_+", "t_")),
                definition.dataColumns(),
                definition.partitionColumns(),
                store.uri(location),
                files.stream().allMatch(found -> found.file().name().endsWith(FileNames.PARQUET)),
                Annotations.NONE);
    }

    public ExternalTable named(TableName other) {
        return new ExternalTable(other, data, partitions, location, suffixed, annotations);
    }

    List<Field> allColumns() {
        return Stream.concat(data.fields().stream(), partitions.fields().stream())
                .toList();
    }

    boolean isPartitioned() {
        return partitions.size() > 0;
    }

    static String withoutHadoopScheme(String location) {
        return Stores.normalize(location).replaceFirst("^s3a:", "s3:");
    }

    /** For engines that read a glob. */
    String glob(String unsuffixed) {
        return withoutHadoopScheme(location).replaceAll("[*?\\[]", "[$0]") + "/*".repeat(partitions.size()) + "/"
                + (suffixed ? "*.parquet" : unsuffixed);
    }
}
