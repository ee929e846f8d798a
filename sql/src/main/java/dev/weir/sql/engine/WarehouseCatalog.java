package dev.weir.sql.engine;

import dev.weir.base.Failures;
import dev.weir.dialect.analysis.Catalog;
import dev.weir.table.SavedViews;
import dev.weir.table.TableView;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the analysis of the warehouse's tables and views. */
record WarehouseCatalog(WriteContext context, Engine engine, EarlierStates earlier) implements Catalog {
    @Nullable
    TableView table(String database, String name) throws IOException {
        return isLegal(database, name) && context.exists(new TableName(database, name))
                ? context.read(new TableName(database, name))
                : null;
    }

    @Override
    public @Nullable Entry find(String database, String name) {
        try {
            TableView table = table(database, name);
            if (table != null) {
                return new Table(table.definition().queryColumns());
            }
            SavedViews.View view =
                    isLegal(database, name) ? context.warehouse().views().find(new TableName(database, name)) : null;
            return view == null
                    ? null
                    : new View(
                            view.database(),
                            view.query(),
                            view.columns().stream()
                                    .map(SavedViews.Column::source)
                                    .toList(),
                            view.columns().stream().map(SavedViews.Column::name).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public @Nullable Table findAsOf(String database, String name, boolean byTime, String moment) {
        if (!isLegal(database, name)) {
            return null;
        }
        TableView state = Failures.unchecked(() -> earlier.find(new TableName(database, name), byTime, moment));
        return new Table(state.definition().queryColumns(), state.snapshot().version());
    }

    @Override
    public List<Described> describe(String query) {
        return Failures.unchecked(() -> engine.columns(query));
    }

    private static boolean isLegal(String database, String name) {
        return TableName.isLegal(database) && TableName.isLegal(name);
    }
}
