package dev.weir.sql.describe;

import static java.util.stream.Collectors.joining;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.CharType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.table.SavedViews;
import dev.weir.table.definition.Annotations;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that make a directory a table in each engine. Every name is quoted. */
public enum DdlDialect {
    HIVE,
    IMPALA,
    SPARK,
    TRINO,
    VERTICA,
    DUCKDB;

    /** In order, with no semicolons: the database, the table, and the search for its partitions if the engine needs one. */
    public List<String> statements(ExternalTable table) {
        String name = quote(table.name());
        List<String> statements = new ArrayList<>();
        statements.add(createDatabase(table.name()));
        statements.add(
                switch (this) {
                    case HIVE, IMPALA, SPARK -> hiveTable(name, table);
                    case TRINO -> trinoTable(name, table);
                    case VERTICA -> verticaTable(name, table);
                    case DUCKDB -> view(name, table);
                });
        if (table.isPartitioned() && this != VERTICA && this != DUCKDB) {
            statements.add(
                    switch (this) {
                        case IMPALA -> "ALTER TABLE " + name + " RECOVER PARTITIONS";
                        case TRINO ->
                            "CALL system.sync_partition_metadata("
                                    + DuckSql.text(table.name().database()) + ", "
                                    + DuckSql.text(table.name().table()) + ", 'ADD')";
                        default -> "MSCK REPAIR TABLE " + name;
                    });
        }
        return statements;
    }

    String createDatabase(TableName name) {
        return "CREATE " + (isHiveLike() ? "DATABASE" : "SCHEMA") + " IF NOT EXISTS " + quote(name.database());
    }

    private String hiveTable(String name, ExternalTable table) {
        Annotations annotations = table.annotations();
        Map<String, String> properties = annotations.published();
        String comment = properties.remove(Annotations.COMMENT);
        String partitions =
                table.isPartitioned() ? "\nPARTITIONED BY " + declare(partitionColumns(table), annotations) : "";
        return "CREATE EXTERNAL TABLE " + name + " " + declare(table.data().fields(), annotations)
                + (this == IMPALA ? partitions + comment("\n", comment) : comment("\n", comment) + partitions)
                + "\nSTORED AS PARQUET\nLOCATION " + text(table.location())
                + (properties.isEmpty()
                        ? ""
                        : properties.entrySet().stream()
                                .map(property -> text(property.getKey()) + " = " + text(property.getValue()))
                                .collect(joining(", ", "\nTBLPROPERTIES (", ")")));
    }

    private String trinoTable(String name, ExternalTable table) {
        String keys =
                ",\n  partitioned_by = ARRAY" + DuckSql.list(table.partitions().names());
        return "CREATE TABLE " + name + " " + declare(table.allColumns(), Annotations.NONE)
                + "\nWITH (\n  format = 'PARQUET',\n  external_location = " + DuckSql.text(table.location())
                + (table.isPartitioned() ? keys : "") + "\n)";
    }

    private String verticaTable(String name, ExternalTable table) {
        String keys = "hive_partition_cols="
                + DuckSql.text(String.join(",", table.partitions().names())) + ", ";
        return "CREATE EXTERNAL TABLE " + name + " " + declare(table.allColumns(), Annotations.NONE)
                + "\nAS COPY FROM " + DuckSql.text(table.glob("*")) + " PARQUET("
                + (table.isPartitioned() ? keys : "") + "do_soft_schema_match_by_name='true')";
    }

    /** In Impala's spelling. */
    public static String createView(TableName name, SavedViews.View view) {
        return (view.database().equals("default") ? "" : "USE " + IMPALA.quote(view.database()) + ";\n")
                + "CREATE VIEW " + IMPALA.quote(name) + " "
                + view.columns().stream()
                        .map(column -> IMPALA.quote(column.name()) + comment(" ", column.comment()))
                        .collect(joining(", ", "(", ")"))
                + comment("\n", view.comment()) + "\nAS " + view.query();
    }

    private static String comment(String space, @Nullable String comment) {
        return comment == null || comment.isEmpty() ? "" : space + "COMMENT " + text(comment);
    }

    /** As Hive, Impala and Spark read it. */
    static String text(String value) {
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    private List<Field> partitionColumns(ExternalTable table) {
        return (this == IMPALA ? CatalogLimits.listable(table.partitions()) : table.partitions()).fields();
    }

    /** The empty first branch fixes the columns' order, and supplies those that no file has yet. */
    private String view(String name, ExternalTable table) {
        String types = table.partitions().fields().stream()
                .map(field -> DuckSql.text(field.name()) + ": " + DuckSql.text(type(field.type())))
                .collect(joining(", ", "{", "}"));
        return "CREATE VIEW " + name + " AS\nSELECT\n"
                + table.allColumns().stream()
                        .map(field -> "  " + DuckSql.cast("NULL", field.type()) + " AS " + quote(field.name()))
                        .collect(joining(",\n"))
                + "\nWHERE false\nUNION ALL BY NAME\nSELECT * FROM read_parquet(" + DuckSql.text(table.glob("[!._]*"))
                + ", union_by_name = true, hive_partitioning = "
                + table.isPartitioned() + (table.isPartitioned() ? ", hive_types = " + types : "") + ")";
    }

    private boolean isHiveLike() {
        return this == HIVE || this == IMPALA || this == SPARK;
    }

    String quote(TableName name) {
        return quote(name.database()) + "." + quote(name.table());
    }

    private String quote(String name) {
        return isHiveLike() ? '`' + name.replace("`", "``") + '`' : DuckSql.name(name);
    }

    private String declare(List<Field> fields, Annotations annotations) {
        return fields.stream()
                .map(field -> "  " + quote(field.name()) + " " + type(field.type())
                        + comment(" ", annotations.commentOn(field.name())))
                .collect(joining(",\n", "(\n", "\n)"));
    }

    private String type(DataType type) {
        if (this == DUCKDB) {
            return DuckSql.type(type);
        }
        if (type instanceof StructType struct) {
            Stream<String> fields = struct.fields().stream()
                    .map(field -> quote(field.name()) + (isHiveLike() ? ":" : " ") + type(field.type()));
            return isHiveLike()
                    ? fields.collect(joining(",", "STRUCT<", ">"))
                    : fields.collect(joining(", ", "ROW(", ")"));
        }
        if (type instanceof ArrayType array) {
            return nest("ARRAY", type(array.element()));
        }
        if (type instanceof MapType map) {
            return this == VERTICA
                    ? nest("ARRAY", type(map.entry()))
                    : nest("MAP", type(map.key()) + "," + type(map.value()));
        }
        return isHiveLike()
                ? type.toString().toUpperCase(Locale.ROOT)
                : this == TRINO ? trinoLeaf(type) : verticaLeaf(type);
    }

    private String nest(String kind, String inside) {
        return kind + (isHiveLike() ? "<" + inside + ">" : this == TRINO ? "(" + inside + ")" : "[" + inside + "]");
    }

    private static String trinoLeaf(DataType type) {
        return type == Primitive.STRING
                ? "VARCHAR"
                : type == Primitive.BINARY
                        ? "VARBINARY"
                        : type == Primitive.FLOAT ? "REAL" : type.toString().toUpperCase(Locale.ROOT);
    }

    /** Vertica counts lengths in bytes, and its default is 80. */
    private static String verticaLeaf(DataType type) {
        if (type instanceof CharType text) {
            return "VARCHAR(" + Math.min(65_000, text.length() * 4) + ")";
        }
        if (type instanceof DecimalType) {
            return type.toString().replace("decimal", "NUMERIC");
        }
        return switch ((Primitive) type) {
            case TINYINT, SMALLINT, INT, BIGINT -> "INT";
            case FLOAT, DOUBLE -> "FLOAT";
            case STRING -> "VARCHAR(65000)";
            case BINARY -> "VARBINARY(65000)";
            case BOOLEAN, DATE, TIMESTAMP -> type.toString().toUpperCase(Locale.ROOT);
        };
    }
}
