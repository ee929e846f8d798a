package dev.weir.load;

import static java.util.stream.Collectors.toSet;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import dev.weir.table.TableView;
import dev.weir.table.change.Inserter;
import dev.weir.table.change.LoadedFiles;
import dev.weir.table.change.NewTable;
import dev.weir.table.change.Report;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.CommitRefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code weir load} and LOAD DATA. Columns are matched by name, and the sources are left as they are. */
public final class Loader {
    private static final String NAME = "LOAD";

    private Loader() {}

    /** Creates the table, in the same commit as its rows, if there is none. */
    public static Report load(WriteContext context, TableName name, List<String> paths, LoadOptions options)
            throws IOException {
        if (context.exists(name)) {
            return into(context, context.target(name), paths, options, Map.of());
        }
        if (context.view(name).snapshot().head().exists()) {
            throw new CommitRefusedException("the table was created meanwhile");
        }
        LoadedFiles loaded = new LoadedFiles(context.view(name));
        NewFiles files = new NewFiles(context, loaded, paths, options, Map.of());
        try (SourceSet sources =
                new SourceSet(files.files(), options, context.settings(name).timeZone(), context)) {
            ColumnFinder finder =
                    new ColumnFinder(sources, context.settings(name).columns());
            Function<StructType, TableDefinition> define = columns -> define(context, name, sources, columns, options);
            try {
                return create(context, name, finder.fromSample(define), files.notedAfter(finder::load), loaded);
            } catch (ColumnFinder.SampleMisled e) {
                return create(context, name, define.apply(finder.fromAll()), files.notedAfter(finder::load), loaded);
            }
        }
    }

    private static Report create(
            WriteContext context, TableName name, TableDefinition definition, Inserter.Rows rows, LoadedFiles loaded)
            throws IOException {
        return new Inserter(context, NewTable.place(context, name, definition), NAME, loaded)
                .overwrite(rows, definition);
    }

    private static TableDefinition define(
            WriteContext context, TableName name, SourceSet sources, StructType columns, LoadOptions options) {
        TableSettings settings = context.settings(name);
        List<PartitionKey> keys = Stream.of(options.partitionBy(), settings.partitionBy())
                .filter(given -> !given.isEmpty())
                .findFirst()
                .orElse(sources.directoryKeys().stream()
                        .map(PartitionKey::identity)
                        .toList());
        if (columns.size() == 0) {
            throw new WeirException("the files hold no JSON object with a value, so there are no columns for " + name
                    + "; check them, or create the table first");
        }
        // A directory such as dt=2027-01-01 is what day(ts) makes again.
        Set<String> computed = keys.stream()
                .filter(key -> !key.replacesColumn())
                .map(PartitionKey::name)
                .filter(sources.directoryKeys()::contains)
                .collect(toSet());
        TableDefinition definition = settings.inItsFormat(
                new TableDefinition(columns.without(computed), keys, settings.timeZone(), Map.of()));
        NewTable.requireLegal(definition);
        return definition;
    }

    /** @param partition the values of all partition columns, or of none */
    public static Report into(
            WriteContext context,
            TableView view,
            List<String> paths,
            LoadOptions options,
            Map<String, @Nullable String> partition)
            throws IOException {
        TableDefinition definition = view.definition();
        if (!options.partitionBy().isEmpty() && !options.partitionBy().equals(definition.partitionBy())) {
            throw new WeirException(view.table() + " is partitioned by " + definition.partitionBy()
                    + "; leave --partition-by out, or load into a new table");
        }
        LoadedFiles loaded = new LoadedFiles(view);
        NewFiles files = new NewFiles(context, loaded, paths, options, partition);
        try (SourceSet sources = new SourceSet(
                files.files(), options, context.settings(view.table().name()).timeZone(), context)) {
            Inserter.Rows rows = files.notedAfter(router -> {
                sources.readInto(router, partition, null);
                if (!partition.isEmpty()) {
                    sources.requireOnly(router, partition);
                }
            });
            Inserter inserter = new Inserter(context, view, NAME, loaded);
            return options.overwrite() ? inserter.overwrite(rows, null) : inserter.append(rows);
        }
    }
}
