package dev.weir.sql.describe;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.dialect.function.DuckSql;
import dev.weir.table.TableView;
import dev.weir.table.definition.TableName;
import java.util.List;
import java.util.stream.Stream;

/** The statements that let each engine read an Iceberg table, which an external Parquet table would misread. */
public record IcebergDdl(TableView view, TableName name) {
    private static final String HANDLER = "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler";

    /** In order, with no semicolons. */
    public List<String> statements(DdlDialect dialect) {
        String metadata = requireNonNull(view.index().metadataFile());
        // With no catalog, a reader finds the latest version in the directory.
        boolean cataloged = !metadata.matches(".*/v\\d+\\.metadata\\.json");
        if (cataloged && (dialect == DdlDialect.HIVE || dialect == DdlDialect.IMPALA)) {
            String listed = dialect.quote(view.table().name());
            return List.of("-- The catalog lists the table already.\n"
                    + (dialect == DdlDialect.HIVE
                            ? "ALTER TABLE " + listed + " SET TBLPROPERTIES ('storage_handler' = '" + HANDLER + "')"
                            : "INVALIDATE METADATA " + listed));
        }
        String directory = view.table().store().uri(view.table().location());
        String source = cataloged ? metadata : directory;
        String table = dialect.quote(name);
        String statement = switch (dialect) {
            case HIVE ->
                "CREATE EXTERNAL TABLE " + table + "\nSTORED BY '" + HANDLER + "'\nLOCATION " + DdlDialect.text(source)
                        + "\nTBLPROPERTIES ('iceberg.catalog' = 'location_based_table')";
            case IMPALA ->
                "CREATE EXTERNAL TABLE " + table + "\nSTORED AS ICEBERG\nLOCATION " + DdlDialect.text(source)
                        + "\nTBLPROPERTIES ('iceberg.catalog' = 'hadoop.tables')";
            case SPARK ->
                "CREATE OR REPLACE TEMPORARY VIEW `" + name.table() + "` USING iceberg OPTIONS (path "
                        + DdlDialect.text(source) + ")";
            case TRINO ->
                "-- Remove it with system.unregister_table: DROP TABLE would delete Weir's files.\nCALL system.register_table("
                        + Stream.of(
                                        name.database(),
                                        name.table(),
                                        directory,
                                        metadata.substring(metadata.lastIndexOf('/') + 1))
                                .map(DuckSql::text)
                                .collect(joining(", "))
                        + ")";
            case VERTICA ->
                "CREATE EXTERNAL TABLE " + table + " STORED BY ICEBERG LOCATION "
                        + DuckSql.text(ExternalTable.withoutHadoopScheme(source));
            case DUCKDB ->
                "CREATE VIEW " + table + " AS\nSELECT * FROM iceberg_scan("
                        + DuckSql.text(ExternalTable.withoutHadoopScheme(source)) + ")";
        };
        String pinned = cataloged || dialect == DdlDialect.TRINO
                ? "-- This reads the table as it is now, until that snapshot expires. An engine that shares its catalog needs no statement.\n"
                : "";
        return dialect == DdlDialect.SPARK
                ? List.of(pinned + statement)
                : List.of(dialect.createDatabase(name), pinned + statement);
    }
}
