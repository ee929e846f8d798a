package dev.weir.sql.statement;

import static java.util.Objects.requireNonNullElse;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.analysis.Catalog.Described;
import dev.weir.dialect.analysis.Rows;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.tree.Definition;
import dev.weir.sql.engine.Assignment;
import dev.weir.sql.engine.Context;
import dev.weir.sql.engine.Engine;
import dev.weir.table.TableView;
import dev.weir.table.change.NewTable;
import dev.weir.table.change.Report;
import dev.weir.table.change.SortOrder;
import dev.weir.table.definition.Annotations;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CREATE TABLE with columns, LIKE, LIKE PARQUET or AS SELECT. */
final class Create {
    private Create() {}

    static @Nullable Report run(Definition.CreateTable create, Context context) throws IOException {
        TableName name = context.scope().name(create.name());
        if (create.ifAbsent() && context.exists(name)) {
            return null;
        }
        NewTable.requireAbsent(context, name);
        Views.requireNone(name, context);
        TableDefinition declared = withOptions(model(create, context), create);
        String location = create.location() == null ? null : Stores.absolute(create.location());
        if (create.query() == null) {
            if (declared.columns().size() == 0) {
                throw create.name().at().refuse("expected columns, LIKE or AS SELECT after the table's name");
            }
            return NewTable.create(context, name, declared, location, create.external(), null);
        }
        if (declared.columns().size() > 0) {
            throw create.query()
                    .at()
                    .refuse(
                            "AS SELECT gives the columns and their types; remove the others, and name partition columns without a type");
        }
        Rows query = context.scope().query(create.query());
        List<Field> columns = columnsOf(query, context.engine());
        String rows = Assignment.of(context.engine(), query.sql(), columns);
        TableDefinition definition = declared.withColumns(new StructType(columns));
        return NewTable.create(
                context, name, definition, location, create.external(), router -> context.addRows(router, rows));
    }

    static Field field(Definition.Column column) {
        if (column.type() == null) {
            throw column.at().refuse("column " + column.name() + " needs a type");
        }
        return new Field(
                column.at().blame(() -> NewTable.legal(column.name())),
                column.type().required());
    }

    private static TableDefinition model(Definition.CreateTable create, Context context) throws IOException {
        if (create.likeTable() != null) {
            TableView model = context.read(context.scope().name(create.likeTable()));
            return Annotations.of(model.definition()).addTo(NewTable.like(context, model));
        }
        if (create.likeFile() == null) {
            return new TableDefinition(
                    new StructType(create.columns().stream().map(Create::field).toList()), List.of());
        }
        String path = Stores.absolute(create.likeFile());
        try (ParquetFile file = context.warehouse().stores().at(path).footer(path)) {
            return new TableDefinition(file.columns(), List.of());
        }
    }

    private static TableDefinition withOptions(TableDefinition model, Definition.CreateTable create) {
        List<Field> columns = new ArrayList<>(model.columns().fields());
        List<PartitionKey> partitionBy = model.partitionBy();
        if (create.partitionBy() != null) {
            create.partitionBy().stream().filter(key -> key.type() != null).forEach(key -> columns.add(field(key)));
            partitionBy = create.partitionBy().stream().map(Create::key).toList();
        }
        Map<String, String> properties = new HashMap<>(create.properties());
        boolean iceberg = properties
                .entrySet()
                .removeIf(property -> property.getKey().equals(Definition.CreateTable.TABLE_TYPE)
                        && property.getValue().equalsIgnoreCase("iceberg"));
        Annotations annotations = Annotate.columns(Annotations.of(model), create.columns());
        annotations = Annotate.columns(annotations, requireNonNullElse(create.partitionBy(), List.of()));
        annotations = Annotate.properties(annotations, properties, create.external() || create.location() != null);
        TableDefinition definition = annotations.addTo(
                new TableDefinition(new StructType(columns), partitionBy, model.timeZone(), model.properties()));
        definition = iceberg ? definition.asIceberg() : definition;
        return create.sortBy() == null
                ? definition
                : definition.withProperty(SortOrder.PROPERTY, String.join(",", create.sortBy()));
    }

    private static PartitionKey key(Definition.Column column) {
        String computed = column.computed();
        return column.at()
                .blame(() -> computed == null
                        ? PartitionKey.identity(column.name())
                        : PartitionKey.parse(NewTable.legal(column.name()), computed));
    }

    private static List<Field> columnsOf(Rows query, Engine engine) throws IOException {
        List<Field> columns = new ArrayList<>();
        List<String> names = query.names();
        for (Described described : engine.columns(query.sql())) {
            Rows.Output column = query.columns().get(columns.size());
            DataType type = column.storedType();
            columns.add(new Field(names.get(columns.size()), type == null ? DuckSql.hiveType(described.type()) : type));
        }
        return columns;
    }
}
