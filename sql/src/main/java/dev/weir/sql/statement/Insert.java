package dev.weir.sql.statement;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.Field;
import dev.weir.dialect.analysis.Rows;
import dev.weir.dialect.tree.RowChange;
import dev.weir.sql.engine.Assignment;
import dev.weir.sql.engine.Context;
import dev.weir.sql.write.Mutation;
import dev.weir.sql.write.RowCopy;
import dev.weir.table.TableView;
import dev.weir.table.change.Inserter;
import dev.weir.table.change.Report;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** INSERT INTO and INSERT OVERWRITE, as Impala defines them. */
final class Insert {
    private Insert() {}

    static Report run(RowChange.Insert insert, Context context) throws IOException {
        TableView view = context.target(context.scope().name(insert.table()));
        TableDefinition definition = view.definition();
        PartitionSpec spec = PartitionSpec.of(insert.partition(), definition, context.scope());
        String fixed = spec.fixed().isEmpty() ? null : spec.values(context.engine(), definition);
        Inserter.Rows source = source(insert, definition, spec, fixed, context);
        Inserter inserter = new Inserter(context, view, insert.overwrite() ? "INSERT OVERWRITE" : "INSERT INTO");
        boolean allFixed = spec.fixed().size() == definition.partitionBy().size();
        if (!insert.overwrite()) {
            return inserter.append(source);
        }
        return inserter.overwrite(
                router -> {
                    source.writeTo(router);
                    if (allFixed && fixed != null) {
                        router.include(context.partitionOf(router, fixed));
                    }
                },
                null);
    }

    /** @param fixed a query for the values of the PARTITION clause */
    private static Inserter.Rows source(
            RowChange.Insert insert,
            TableDefinition definition,
            PartitionSpec spec,
            @Nullable String fixed,
            Context context)
            throws IOException {
        List<Field> all = definition.queryColumns().fields();
        if (fixed == null
                && targets(definition, insert.columns(), spec, all.size()).equals(all)) {
            Inserter.Rows copy = RowCopy.of(insert.query(), definition, context);
            if (copy != null) {
                return copy;
            }
        }
        Rows query = context.scope().query(insert.query());
        List<Field> targets =
                targets(definition, insert.columns(), spec, query.columns().size());
        String values =
                Assignment.of(context.engine(), context.scope().analyzer().toward(query, targets), targets);
        String rows = "SELECT * FROM (" + values + ")" + (fixed == null ? "" : ", (" + fixed + ")");
        return router -> context.addRows(router, rows);
    }

    /** The columns that the query's values go to, in order. */
    static List<Field> targets(
            TableDefinition definition, @Nullable List<String> listed, PartitionSpec spec, int width) {
        List<String> names =
                new ArrayList<>(listed == null ? definition.dataColumns().names() : listed);
        names.addAll(spec.dynamic());
        List<PartitionKey> missing = definition.partitionBy().stream()
                .filter(key -> !names.contains(key.name()) && !spec.fixed().containsKey(key.name()))
                .toList();
        boolean allGiven = width == names.size() + missing.size();
        for (PartitionKey key : missing) {
            if (allGiven || !definition.isComputed(key)) {
                names.add(key.name());
            }
        }
        Set<String> seen = new HashSet<>(spec.fixed().keySet());
        for (String name : names) {
            if (!seen.add(name)) {
                throw new WeirException(
                        "column " + name + " is given twice; name it once, in the column list or in PARTITION");
            }
        }
        return names.stream()
                .map(name -> Mutation.field(definition.queryColumns(), name))
                .toList();
    }
}
