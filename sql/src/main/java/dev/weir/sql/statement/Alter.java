package dev.weir.sql.statement;

import static java.util.Objects.requireNonNullElse;

import dev.weir.columnar.type.Field;
import dev.weir.dialect.tree.Definition;
import dev.weir.sql.engine.Context;
import dev.weir.sql.write.Mutation;
import dev.weir.table.TableView;
import dev.weir.table.change.Alterations;
import dev.weir.table.change.Drops;
import dev.weir.table.change.NewTable;
import dev.weir.table.change.Rename;
import dev.weir.table.change.Report;
import dev.weir.table.definition.Annotations;
import dev.weir.table.definition.TableName;
import java.io.IOException;
import java.util.List;

/** ALTER TABLE, and COMMENT ON. */
record Alter(Context context, TableView view, Annotations annotations) {
    static final String NAME = "ALTER TABLE";

    static Report run(Definition.AlterTable alter, Context context) throws IOException {
        TableName name = context.scope().name(alter.name());
        Views.requireNone(name, context);
        TableView view = context.target(name);
        return new Alter(context, view, Annotations.of(view.definition())).apply(alter.alteration());
    }

    private Report apply(Definition.Alteration alteration) throws IOException {
        if (alteration instanceof Definition.RenameTable it) {
            TableName to = context.scope().name(it.to());
            Views.requireNone(to, context);
            Rename.run(view, to, context);
            return context.report(NAME, to);
        } else if (alteration instanceof Definition.AddColumns it) {
            return addColumns(it);
        } else if (alteration instanceof Definition.ChangeColumn it) {
            return change(column(it.name()), it.to());
        } else if (alteration instanceof Definition.DropColumn it) {
            return new Alterations(context).drop(view, column(it.name()));
        } else if (alteration instanceof Definition.CommentColumn it) {
            return annotate(annotations.withComment(column(it.name()).name(), requireNonNullElse(it.comment(), "")));
        } else if (alteration instanceof Definition.SetProperties it) {
            return setProperties(it);
        } else if (alteration instanceof Definition.AddPartitions it) {
            return Partitions.add(it, view, context);
        } else if (alteration instanceof Definition.DropPartitions it) {
            return Partitions.drop(it, view, context);
        }
        return new Drops(context).recoverPartitions(view);
    }

    private Report addColumns(Definition.AddColumns add) throws IOException {
        List<Definition.Column> absent = add.columns().stream()
                .filter(column -> view.definition().queryColumns().indexOf(column.name()) < 0)
                .toList();
        List<Field> fields = add.columns().stream().map(Create::field).toList();
        return new Alterations(context).addColumns(view, fields, add.ifAbsent(), Annotate.columns(annotations, absent));
    }

    private Report change(Field old, Definition.Column to) throws IOException {
        Field wanted = to.type() == null ? new Field(NewTable.legal(to.name()), old.type()) : Create.field(to);
        Annotations moved = annotations
                .withComment(old.name(), null)
                .withComment(wanted.name(), annotations.comments().get(old.name()));
        return new Alterations(context).change(view, old, wanted, Annotate.columns(moved, List.of(to)));
    }

    private Report setProperties(Definition.SetProperties change) throws IOException {
        Annotations changed =
                Annotate.properties(annotations, change.set(), view.definition().isAttached());
        for (String key : change.unset()) {
            changed = changed.withProperty(key, null);
        }
        return annotate(changed);
    }

    private Report annotate(Annotations changed) throws IOException {
        context.alter(view, changed.addTo(view.definition()));
        return context.report(NAME, view.table().name());
    }

    private Field column(String name) {
        return Mutation.field(view.definition().queryColumns(), name);
    }
}
