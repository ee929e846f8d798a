package dev.weir.table.change;

import dev.weir.base.Cancellation;
import dev.weir.base.WeirException;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a statement, a load, a merge or a compaction works with. Each attempt gets its own, which reads a table at one version. */
public class WriteContext {
    private static final int MAX_ATTEMPTS = 20;

    public interface Work {
        /** Returns null if it changed nothing that readers see. */
        @Nullable
        Report run(WriteContext context) throws IOException;
    }

    private final Warehouse warehouse;
    private final Function<TableName, TableSettings> settings;
    private final MemoryBudget budget;
    private final Readers readers;
    private final boolean dryRun;
    private Cancellation cancellation = new Cancellation();
    private final Map<TableName, TableView> views = new HashMap<>();
    private final Map<TableName, TableView> queried = new HashMap<>();

    public WriteContext(
            Warehouse warehouse,
            Function<TableName, TableSettings> settings,
            MemoryBudget budget,
            Readers readers,
            boolean dryRun) {
        this.warehouse = warehouse;
        this.settings = settings;
        this.budget = budget;
        this.readers = readers;
        this.dryRun = dryRun;
    }

    /** One that has read no table yet, and is cancelled with the other. */
    protected WriteContext(WriteContext other) {
        this(other.warehouse, other.settings, other.budget, other.readers, other.dryRun);
        this.cancellation = other.cancellation;
    }

    public Warehouse warehouse() {
        return warehouse;
    }

    public TableSettings settings(TableName name) {
        return settings.apply(name);
    }

    public MemoryBudget budget() {
        return budget;
    }

    public int threads() {
        return budget.threads();
    }

    public Readers readers() {
        return readers;
    }

    public boolean isDryRun() {
        return dryRun;
    }

    public Cancellation cancellation() {
        return cancellation;
    }

    public boolean exists(TableName name) throws IOException {
        return warehouse.table(name).head().exists();
    }

    /** The same version throughout the attempt. The table need not exist. */
    public TableView view(TableName name) throws IOException {
        TableView view = views.get(name);
        if (view == null) {
            view = TableView.latest(warehouse.table(name));
            if (view.snapshot().head().exists()
                    && (view.definition().isAttached() || view.definition().isIceberg())) {
                view.table().requirePlain();
            }
            views.put(name, view);
        }
        queried.put(name, view);
        return view;
    }

    public TableView read(TableName name) throws IOException {
        warehouse.table(name).requireExists();
        return view(name);
    }

    /** A table that is to change, with what other engines have added. One whose columns the config declares is created. */
    public TableView target(TableName name) throws IOException {
        if (!dryRun) {
            TableSettings declared = settings(name);
            Table table = warehouse.table(name);
            if (exists(name)) {
                readers.adopt(table);
            } else if (declared.columns().size() > 0) {
                warehouse
                        .toCreate(name, declared.iceberg())
                        .define(current -> current == null ? declared.define(declared.columns()) : null);
            }
        }
        TableView view = read(name);
        queried.remove(name);
        return view;
    }

    /** The tables that it has read. Its target is among them only if it was asked for again. */
    List<TableView> queried() {
        return queried.values().stream()
                .filter(view -> view.snapshot().head().exists())
                .toList();
    }

    /** Commits, unless this is a dry run. */
    public void commit(PendingRewrite rewrite, CrossCheck check) throws IOException {
        cancellation.check();
        if (!dryRun) {
            rewrite.expect(check);
            rewrite.commit();
        }
    }

    /** Creates the table or appends columns, unless this is a dry run or the definition has changed since the view. */
    public void define(TableView view, TableDefinition next) throws IOException {
        if (!dryRun) {
            view.table().define(current -> {
                if (!Objects.equals(current, view.snapshot().head().definition())) {
                    throw new CommitRefusedException("the table's definition changed meanwhile");
                }
                return next;
            });
        }
    }

    /** Appends columns or changes properties, as an edit that can be taken back. */
    public void alter(TableView view, TableDefinition next) throws IOException {
        if (!next.equals(view.definition())) {
            try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.ALTER)) {
                rewrite.asEdit(Edit.ALTER);
                rewrite.define(next);
                commit(rewrite, CrossCheck.rows(0));
            }
        }
    }

    public Report report(String statement, TableName table) {
        return new Report(statement, table, 0, 0, 0, 0, 0, dryRun);
    }

    /** Runs the work to its commit, from the start again whenever it loses a race, and shows nobody. */
    public @Nullable Report attempt(Work work) throws IOException {
        for (int attempt = 1; ; attempt++) {
            cancellation.check();
            try {
                return work.run(new WriteContext(this));
            } catch (CommitRefusedException e) {
                if (attempt == MAX_ATTEMPTS) {
                    throw new WeirException("gave up after " + attempt + " attempts, and changed nothing: "
                            + e.getMessage() + "; run it again when the table is quieter");
                }
            }
            warehouse.environment().backOff(attempt, Duration.ofSeconds(2));
        }
    }

    /** Returns once readers see what was reported. */
    public void show(Report report) throws IOException {
        Table table = warehouse.table(report.table());
        if (!dryRun && table.head().version() > 0) {
            readers.show(table);
        }
        Table changes = dryRun ? null : warehouse.changesOf(report.table());
        if (changes != null) {
            readers.show(changes);
        }
    }
}
