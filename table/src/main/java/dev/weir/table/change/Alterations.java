package dev.weir.table.change;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import dev.weir.table.TableView;
import dev.weir.table.definition.Annotations;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.Edit;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** ALTER TABLE's changes to columns. A keyed table's change table gets each first, so that running it again finishes one that was cut short. */
public record Alterations(WriteContext context) {
    private static final Logger LOG = LoggerFactory.getLogger(Alterations.class);
    private static final String NAME = "ALTER TABLE";

    public Report addColumns(TableView view, List<Field> added, boolean ifAbsent, Annotations annotations)
            throws IOException {
        TableView changes = KeyedTables.changesOf(context, view.table().name());
        TableDefinition definition = view.definition();
        TableDefinition landed = changes == null ? definition : changes.definition();
        for (Field field : added) {
            if (!definition.queryColumns().has(field.name())) {
                definition = definition.withColumns(definition.columns().with(field));
                Field arrived = landed.columns().find(field.name());
                if (arrived == null) {
                    landed = landed.withColumns(landed.columns().with(field));
                } else if (!arrived.type().equals(field.type())) {
                    throw new WeirException("changes with the column " + arrived
                            + " have landed, and the next merge adds it; widen it after that");
                }
            } else if (!ifAbsent) {
                throw new WeirException(view.table() + " already has column " + field.name()
                        + "; choose another name, or write ADD IF NOT EXISTS COLUMNS");
            }
        }
        if (changes != null) {
            context.define(changes, landed);
        }
        context.alter(view, annotations.addTo(definition));
        return context.report(NAME, view.table().name());
    }

    /** Renames a column, widens it, or both. */
    public Report change(TableView view, Field old, Field wanted, Annotations annotations) throws IOException {
        TableDefinition annotated = annotations.addTo(view.definition());
        boolean renames = !wanted.name().equals(old.name());
        if (!renames && wanted.type().equals(old.type())) {
            context.alter(view, annotated);
            return context.report(NAME, view.table().name());
        }
        requireNoPartitionReads(view, old);
        if (!Widening.mayHold(wanted.type(), old.type())) {
            throw new WeirException("CHANGE only widens or renames a column, and cannot turn " + old + " into " + wanted
                    + "; use CREATE TABLE ... AS SELECT");
        }
        TableView changes = KeyedTables.changesOf(context, view.table().name());
        if (renames) {
            requireNoOtherUse(view, old, changes);
            if (annotated.queryColumns().has(wanted.name())) {
                throw new WeirException(
                        view.table() + " already has column " + wanted.name() + "; choose another name");
            }
        } else if (changes != null) {
            Field landed = changes.definition().columns().find(old.name());
            if (landed != null && !Widening.holds(landed.type(), wanted.type())) {
                replace(changes, changes.definition(), landed, landed.withType(wanted.type()));
            }
        }
        // It keeps its source, so that the field of a record that fed it goes on doing so.
        return replace(view, annotated, old, new Field(wanted.name(), wanted.type(), old.source()));
    }

    public Report drop(TableView view, Field column) throws IOException {
        requireNoPartitionReads(view, column);
        requireNoOtherUse(
                view, column, KeyedTables.changesOf(context, view.table().name()));
        Annotations annotations = Annotations.of(view.definition()).withComment(column.name(), null);
        Report report = replace(view, annotations.addTo(view.definition()), column, null);
        if (!view.snapshot().head().sources().isEmpty()) {
            LOG.warn(
                    "{}: the next record that has {} brings the column back, unless the config excludes it",
                    view.table().name(),
                    column.name());
        }
        return report;
    }

    private static void requireNoPartitionReads(TableView view, Field column) {
        if (view.definition().partitionBy().stream()
                .anyMatch(key -> key.name().equals(column.name())
                        || key.columnPath().get(0).equals(column.name()))) {
            throw new WeirException("the partitions of " + view.table() + " are made from " + column.name()
                    + ", so it cannot change; use CREATE TABLE ... AS SELECT");
        }
    }

    /** Whatever else knows the column by its name would bring it back, or fail. */
    private void requireNoOtherUse(TableView view, Field column, @Nullable TableView changes) {
        if (changes != null) {
            throw new WeirException(view.table() + " is keyed, and has the columns of its source; rename or drop "
                    + column.name() + " in a view, or land the topic in a new table");
        }
        TableSettings settings = context.settings(view.table().name());
        if (settings.columns().has(column.name())
                || settings.sortBy().contains(column.name())
                || settings.write().bloomFilters().contains(column.name())) {
            throw new WeirException("the config names " + column.name() + " under columns, sort_by or bloom_filters of "
                    + view.table() + "; remove it there first");
        }
    }

    /** @param next null to drop the column */
    private Report replace(TableView view, TableDefinition current, Field old, @Nullable Field next)
            throws IOException {
        TableDefinition definition =
                withSortColumn(current.withColumns(replaced(current.columns(), old, next)), old, next);
        StructType read = replaced(current.dataColumns(), old, next == null ? null : old.withType(next.type()));
        try (ColumnRewrite rewrite = new ColumnRewrite(context, view, definition)) {
            rewrite.pending.asEdit(Edit.ALTER);
            String name = next == null ? null : next.name();
            boolean asRead = old.name().equals(name) || !Objects.equals(name, rewrite.pending.rename(old.name(), name));
            return rewrite.commit(read, asRead ? read : definition.dataColumns());
        }
    }

    private static StructType replaced(StructType columns, Field old, @Nullable Field next) {
        return new StructType(columns.fields().stream()
                .flatMap(field -> Stream.ofNullable(field.name().equals(old.name()) ? next : field))
                .toList());
    }

    private static TableDefinition withSortColumn(TableDefinition definition, Field old, @Nullable Field next) {
        List<String> order = Stream.ofNullable(definition.properties().get(SortOrder.PROPERTY))
                .flatMap(label -> Stream.of(label.split(",")))
                .flatMap(name ->
                        name.equals(old.name()) ? Stream.ofNullable(next).map(Field::name) : Stream.of(name))
                .toList();
        return definition.withProperty(SortOrder.PROPERTY, new SortOrder(order).label());
    }
}
