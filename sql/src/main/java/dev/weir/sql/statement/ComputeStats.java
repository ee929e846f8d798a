package dev.weir.sql.statement;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.tree.Statement;
import dev.weir.sql.engine.Context;
import dev.weir.sql.write.Mutation;
import dev.weir.table.TableView;
import dev.weir.table.change.Report;
import dev.weir.table.definition.ColumnSummary;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** COMPUTE STATS: one scan, for every column that is not nested. */
final class ComputeStats {
    /** Below this, distinct values are counted exactly. */
    private static final long EXACT_ROWS = 1_000_000;

    private ComputeStats() {}

    static Report run(Statement.ComputeStats compute, Context context) throws IOException {
        TableView view = context.target(context.scope().name(compute.table()));
        StructType all = view.definition().listedColumns();
        List<String> names = requireNonNullElse(compute.columns(), all.names());
        List<Field> fields = names.stream()
                .map(name -> Mutation.field(all, name))
                .filter(field -> !field.type().isNested())
                .toList();
        if (!context.isDryRun() && !fields.isEmpty()) {
            context.readers().putStatistics(view.table(), summarize(view, fields, context));
        }
        return context.report("COMPUTE STATS", view.table().name());
    }

    /** @param fields at least one, and none that is nested */
    static Map<String, ColumnSummary> summarize(TableView view, List<Field> fields, Context context)
            throws IOException {
        List<DataFile> files = view.files();
        boolean exact = DataFile.rows(files) < EXACT_ROWS;
        String aggregates =
                fields.stream().map(field -> aggregates(field, exact)).collect(joining(", "));
        String query = "SELECT " + aggregates + " FROM "
                + context.scope().target(view, files).view();
        Map<String, ColumnSummary> statistics = new LinkedHashMap<>();
        context.engine().forEachRow(query, row -> {
            Iterator<@Nullable String> values = row.iterator();
            for (Field field : fields) {
                statistics.put(
                        field.name(),
                        new ColumnSummary(
                                (long) number(values),
                                (long) number(values),
                                values.next(),
                                values.next(),
                                (long) number(values),
                                number(values),
                                (long) number(values)));
            }
        });
        return statistics;
    }

    private static String aggregates(Field field, boolean exact) {
        DataType type = field.type();
        String length = type.isText() ? "strlen(@)" : type == Primitive.BINARY ? "octet_length(@)" : null;
        String finite = type.isFloating() ? " FILTER (isfinite(@))" : "";
        return ("count(*) - count(@), " + (exact ? "count(DISTINCT @)" : "least(count(@), approx_count_distinct(@))")
                        + (length == null
                                ? ", (min(@)" + finite + ")::VARCHAR, (max(@)" + finite + ")::VARCHAR, 0, 0"
                                : ", NULL, NULL, max(" + length + "), avg(" + length + ")")
                        + (type == Primitive.BOOLEAN ? ", count_if(@)" : ", 0"))
                .replace("@", DuckSql.name(field.name()));
    }

    private static double number(Iterator<@Nullable String> values) {
        return Double.parseDouble(requireNonNullElse(values.next(), "0"));
    }
}
