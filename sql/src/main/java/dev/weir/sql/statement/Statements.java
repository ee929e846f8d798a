package dev.weir.sql.statement;

import dev.weir.dialect.tree.Definition;
import dev.weir.dialect.tree.RowChange;
import dev.weir.dialect.tree.Statement;
import dev.weir.sql.engine.Context;
import dev.weir.sql.output.Output;
import dev.weir.table.change.Drops;
import dev.weir.table.change.Report;
import dev.weir.table.definition.TableName;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Hands each statement to the class that runs it. */
public final class Statements {
    private Statements() {}

    /** Returns null for one that changes no table. */
    public static @Nullable Report run(Statement statement, ScriptState state, Context context, Output output)
            throws IOException {
        if (statement instanceof RowChange it) {
            return changeRows(it, context);
        } else if (statement instanceof Definition it) {
            return define(it, context);
        } else if (statement instanceof Statement.ComputeStats it) {
            return ComputeStats.run(it, context);
        } else if (statement instanceof Statement.Refresh it && it.table() != null) {
            TableName name = context.scope().name(it.table());
            if (!context.isView(name)) {
                context.target(name);
            }
            return context.report("REFRESH", name);
        } else if (statement instanceof Statement.Select it) {
            QueryResult.print(it, context, output);
        } else if (statement instanceof Statement.Explain it) {
            Explain.print(it, context, output);
        } else if (statement instanceof Statement.ShowNames it) {
            new Show(context, output).names(it, state.used());
        } else if (statement instanceof Statement.Show it) {
            new Show(context, output).table(it);
        } else if (statement instanceof Statement.Use it) {
            state.use(it.database());
        } else if (statement instanceof Statement.Setting it) {
            state.set(it);
        }
        return null;
    }

    private static @Nullable Report changeRows(RowChange change, Context context) throws IOException {
        if (change instanceof RowChange.Insert it) {
            return Insert.run(it, context);
        } else if (change instanceof RowChange.Update it) {
            return Update.update(it, context);
        } else if (change instanceof RowChange.Delete it) {
            return Update.delete(it, context);
        } else if (change instanceof RowChange.Merge it) {
            return Merge.run(it, context);
        } else if (change instanceof RowChange.Load it) {
            return LoadData.run(it, context);
        }
        RowChange.Truncate truncate = (RowChange.Truncate) change;
        TableName name = context.scope().name(truncate.table());
        return truncate.ifPresent() && !context.exists(name) ? null : new Drops(context).truncate(context.target(name));
    }

    private static @Nullable Report define(Definition definition, Context context) throws IOException {
        if (definition instanceof Definition.CreateTable it) {
            return Create.run(it, context);
        } else if (definition instanceof Definition.AlterTable it) {
            return Alter.run(it, context);
        } else if (definition instanceof Definition.DropTable it) {
            TableName name = context.scope().name(it.name());
            Views.requireNone(name, context);
            return it.ifPresent() && !context.exists(name) ? null : new Drops(context).table(name);
        } else if (definition instanceof Definition.CreateView it) {
            return new Views(context).create(it);
        } else if (definition instanceof Definition.RenameView it) {
            return new Views(context).rename(it);
        } else if (definition instanceof Definition.DropView it) {
            return new Views(context).drop(it);
        }
        ScriptState.legalDatabase(((Definition.CreateDatabase) definition).name());
        return null;
    }
}
