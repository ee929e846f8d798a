package dev.weir.sql.engine;

import dev.weir.dialect.analysis.Analyzer;
import dev.weir.dialect.analysis.Rows;
import dev.weir.dialect.analysis.Scan;
import dev.weir.dialect.tree.Expression.Name;
import dev.weir.dialect.tree.Query;
import dev.weir.table.TableView;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tables that one statement reads, each at one ledger version, as views over local files. */
public final class Scope {
    /** Columns of a target's view: the index of a row's file, and its place there. */
    public static final String FILE = "weir_file";

    public static final String ROW = "weir_row";

    /** A view whose rows say where they lie. */
    public record Target(TableView table, String view, List<DataFile> files) {}

    private final WriteContext context;
    private final Engine engine;
    private final String database;
    private final WarehouseCatalog catalog;
    private final Analyzer analyzer;
    private final QueryFiles files;
    private final Set<String> bound = new HashSet<>();

    Scope(WriteContext context, Engine engine, String database) {
        this.context = context;
        this.engine = engine;
        this.database = database;
        this.catalog = new WarehouseCatalog(context, engine, new EarlierStates(context.warehouse(), engine));
        this.analyzer = new Analyzer(catalog, engine.functions(), database);
        this.files = new QueryFiles(engine);
    }

    public QueryFiles files() {
        return files;
    }

    /** What it translates can run after {@link #bind}. */
    public Analyzer analyzer() {
        return analyzer;
    }

    /** For trying a translation out. The tables that it names are never fetched. */
    public Analyzer trialAnalyzer() {
        return new Analyzer(catalog, engine.functions(), database);
    }

    /** Where bare names are looked up. */
    public String database() {
        return database;
    }

    public TableName name(Name name) {
        if (name.parts().size() > 2) {
            throw name.at().refuse(name + " is not a table name; write database.table");
        }
        return name.at().blame(() -> new TableName(databaseOf(name), name.last()));
    }

    /** Null unless the name is a table's. */
    public @Nullable TableView find(Name name) throws IOException {
        return name.parts().size() > 2 ? null : catalog.table(databaseOf(name), name.last());
    }

    private String databaseOf(Name name) {
        return name.parts().size() == 1 ? database : name.parts().get(0);
    }

    /** Translated, and ready to run. */
    public Rows query(Query query) throws IOException {
        Rows rows = analyzer.query(query);
        bind();
        return rows;
    }

    /** Fetches what has been translated needs of its tables. No later clause may name more of their columns. */
    public void bind() throws IOException {
        for (Scan scan : analyzer.scans()) {
            if (!bound.contains(scan.view())) {
                TableView table = tableOf(scan);
                declare(scan.view(), files.rows(table, candidates(table, scan), new Demand(scan)));
            }
        }
    }

    /** Lets DuckDB check what has been translated, and fetches nothing. */
    public void bindToNoFiles() throws IOException {
        for (Scan scan : analyzer.scans()) {
            declare(scan.view(), files.rows(tableOf(scan), List.of(), Demand.ALL));
        }
    }

    public TableView tableOf(Scan scan) throws IOException {
        TableName name = new TableName(scan.database(), scan.table());
        return scan.version() == null ? context.view(name) : catalog.earlier().get(name, scan.version());
    }

    /** As {@link #bind}, with one scan's rows saying where they lie. */
    public Target target(TableView table, Scan scan) throws IOException {
        QueryFiles.Scan places = files.places(table, candidates(table, scan), new Demand(scan));
        declare(scan.view(), places);
        bind();
        return new Target(table, scan.view(), places.files());
    }

    public Target target(TableView table, List<DataFile> candidates) throws IOException {
        return target(table, candidates, Demand.ALL);
    }

    public Target target(TableView table, List<DataFile> candidates, Demand demand) throws IOException {
        String name = engine.newName();
        QueryFiles.Scan places = files.places(table, candidates, demand);
        declare(name, places);
        return new Target(table, name, places.files());
    }

    private void declare(String view, QueryFiles.Scan rows) throws IOException {
        engine.execute("CREATE TEMP VIEW " + view + " AS " + rows.sql());
        bound.add(view);
    }

    private List<DataFile> candidates(TableView table, Scan scan) throws IOException {
        return Pruner.matching(engine, table, scan).stream()
                .flatMap(partition -> partition.files().values().stream())
                .toList();
    }
}
