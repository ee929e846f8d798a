package dev.weir.sql.statement;

import static java.util.stream.Collectors.joining;

import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.dialect.analysis.Rows;
import dev.weir.dialect.tree.Query;
import dev.weir.dialect.tree.Relation;
import dev.weir.dialect.tree.Statement;
import dev.weir.dialect.tree.Statement.ShowNames;
import dev.weir.sql.describe.DdlDialect;
import dev.weir.sql.describe.ExternalTable;
import dev.weir.sql.engine.Context;
import dev.weir.sql.output.Output;
import dev.weir.table.SavedViews;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.Annotations;
import dev.weir.table.definition.ColumnSummary;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Totals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW and DESCRIBE, answered from the ledger. */
record Show(Context context, Output output) {

    /** @param used the database of the last USE, before which every database is listed */
    void names(ShowNames show, @Nullable String used) throws IOException {
        Warehouse warehouse = context.warehouse();
        Set<TableName> names = new TreeSet<>();
        if (show.kind() != ShowNames.Kind.VIEWS) {
            warehouse.tables().forEach(table -> names.add(table.name()));
        }
        for (String database : warehouse.databases()) {
            names.addAll(warehouse.views().names(database));
        }
        String pattern = show.pattern() == null
                ? ".*"
                : Pattern.quote(show.pattern().toLowerCase(Locale.ROOT))
                        .replaceAll("[*%]", "\\\\E.*\\\\Q")
                        .replace("|", "\\E|\\Q");
        if (show.kind() == ShowNames.Kind.DATABASES) {
            Stream<String> databases = names.stream().map(TableName::database).distinct();
            print(databases.filter(name -> name.matches(pattern)).map(List::of).toList(), 1, "name");
            return;
        }
        String database = show.database() == null ? used : show.database();
        names.removeIf(name -> database != null && !name.database().equals(database));
        names.removeIf(name -> !name.table().matches(pattern));
        print(names.stream().map(name -> List.of(name.database(), name.table())).toList(), 2, "database", "name");
    }

    void table(Statement.Show show) throws IOException {
        TableName name = context.scope().name(show.table());
        SavedViews.View saved =
                context.exists(name) ? null : context.warehouse().views().find(name);
        if (saved != null) {
            view(show, name, saved);
            return;
        }
        TableView view = context.read(name);
        switch (show.kind()) {
            case COLUMNS -> print(columns(view.definition()), 3, "name", "type", "comment");
            case DETAILS -> print(details(view), 3, "name", "type", "comment");
            case PARTITIONS, TABLE_STATS -> partitions(view, show.kind() == Statement.Show.Kind.TABLE_STATS);
            case COLUMN_STATS -> columnStatistics(view);
            case PROPERTIES -> print(properties(view), 2, "name", "value");
            case FILES -> files(view, PartitionSpec.matching(show.partition(), view, context.engine()));
            case CREATE -> print(List.of(List.of(createStatement(view))), 1, "result");
        }
    }

    private static String createStatement(TableView view) throws IOException {
        String statement =
                DdlDialect.IMPALA.statements(ExternalTable.describing(view)).get(1);
        return view.definition().isIceberg()
                ? statement.replace("\nSTORED AS PARQUET\n", "\nSTORED AS ICEBERG\n")
                : statement;
    }

    private void view(Statement.Show show, TableName name, SavedViews.View view) throws IOException {
        switch (show.kind()) {
            case CREATE -> print(List.of(List.of(DdlDialect.createView(name, view))), 1, "result");
            case COLUMNS, DETAILS -> {
                Relation whole = new Relation.Named(show.table().at(), show.table(), Relation.Alias.NONE);
                Rows rows = context.scope().analyzer().query(Query.Select.of(List.of(), whole, null));
                List<List<String>> columns = new ArrayList<>();
                for (Rows.Output column : rows.columns()) {
                    SavedViews.Column saved = view.columns().get(columns.size());
                    columns.add(List.of(saved.name(), column.type().toString(), Objects.toString(saved.comment(), "")));
                }
                print(columns, 3, "name", "type", "comment");
            }
            default -> throw show.table().at().refuse(name + " is a view, which has only columns and a query");
        }
    }

    private static List<List<String>> columns(TableDefinition definition) {
        Annotations annotations = Annotations.of(definition);
        List<List<String>> rows = new ArrayList<>();
        for (Field field : definition.queryColumns().fields()) {
            String comment = Stream.concat(
                            definition.partitionBy().stream()
                                    .filter(key -> key.name().equals(field.name()))
                                    .map(key -> key.replacesColumn() ? "partition" : "partition: " + key.expression()),
                            Stream.of(annotations.commentOn(field.name())).filter(own -> !own.isEmpty()))
                    .collect(joining("; "));
            rows.add(List.of(field.name(), field.type().toString(), comment));
        }
        return rows;
    }

    /** Laid out as Impala's DESCRIBE FORMATTED is. */
    private static List<List<String>> details(TableView view) throws IOException {
        List<List<String>> rows = new ArrayList<>(columns(view.definition()));
        rows.add(List.of("Location:", view.table().store().uri(view.table().location()), ""));
        rows.add(List.of("Table Type:", view.definition().isAttached() ? "EXTERNAL_TABLE" : "MANAGED_TABLE", ""));
        rows.add(List.of("Table Parameters:", "", ""));
        properties(view).forEach(property -> rows.add(List.of("", property.get(0), property.get(1))));
        return rows;
    }

    private static List<List<String>> properties(TableView view) {
        return Annotations.of(view.definition()).properties().entrySet().stream()
                .map(property -> List.of(property.getKey(), property.getValue()))
                .toList();
    }

    private void partitions(TableView view, boolean withTotal) throws IOException {
        List<List<String>> rows = new ArrayList<>();
        for (Partition partition : view.snapshot().partitions()) {
            rows.add(sizes(partition.path(), view.totals(List.of(partition))));
        }
        if (withTotal && (rows.isEmpty() || !view.definition().partitionBy().isEmpty())) {
            rows.add(sizes("Total", view.totals()));
        }
        print(rows, 1, "partition", "rows", "files", "bytes");
    }

    private static List<String> sizes(String label, Totals totals) {
        return List.of(label, "" + totals.rows(), "" + totals.files(), "" + totals.bytes());
    }

    /** Counted now, so they are never stale. As in Impala, -1 is unknown. */
    private void columnStatistics(TableView view) throws IOException {
        List<Field> all = view.definition().queryColumns().fields();
        List<Field> flat =
                all.stream().filter(field -> !field.type().isNested()).toList();
        Map<String, ColumnSummary> summaries = flat.isEmpty() ? Map.of() : ComputeStats.summarize(view, flat, context);
        List<List<String>> rows = new ArrayList<>();
        for (Field field : all) {
            ColumnSummary summary =
                    summaries.getOrDefault(field.name(), new ColumnSummary(-1, -1, null, null, 0, 0, 0));
            boolean sized = field.type().isText() || field.type() == Primitive.BINARY;
            rows.add(List.of(
                    field.name(),
                    field.type().toString(),
                    "" + summary.distinct(),
                    "" + summary.nulls(),
                    sized ? "" + summary.maxLength() : "-1",
                    sized ? "" + summary.averageLength() : "-1"));
        }
        print(rows, 2, "name", "type", "distinct", "nulls", "max_size", "avg_size");
    }

    private void files(TableView view, List<Partition> partitions) throws IOException {
        List<List<String>> rows = new ArrayList<>();
        for (Partition partition : partitions) {
            for (DataFile file : partition.files().values()) {
                rows.add(List.of(
                        view.access(file, path -> path),
                        partition.path(),
                        "" + view.index().countRows(List.of(file)),
                        "" + file.bytes()));
            }
        }
        print(rows, 2, "path", "partition", "rows", "bytes");
    }

    /** Text columns come first, and numbers after them. */
    void print(List<List<String>> rows, int texts, String... headings) throws IOException {
        output.start(IntStream.range(0, headings.length)
                .mapToObj(i -> new Output.Column(headings[i], i >= texts))
                .toList());
        for (List<String> row : rows) {
            output.row(row);
        }
        output.end();
    }
}
