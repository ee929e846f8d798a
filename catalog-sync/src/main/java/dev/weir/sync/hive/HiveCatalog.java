package dev.weir.sync.hive;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Widening;
import dev.weir.sync.catalog.Catalog;
import dev.weir.sync.catalog.CatalogTable;
import dev.weir.table.HiveTable;
import dev.weir.table.definition.Annotations;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.Columns;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.directory.Directory;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * A metastore as the reconciler's catalog. It changes only tables that carry Weir's mark.
 *
 * @param databaseLocation the URI for a database that has to be created
 */
public record HiveCatalog(Metastore metastore, UnaryOperator<String> databaseLocation) implements Catalog {

    @Override
    public CatalogTable open(HiveTable table, Head head) throws IOException {
        var listed = metastore.find(table.name());
        TableDefinition definition = head.definition();
        if (definition == null) {
            if (listed != null && isOwnedBy(listed, head.table())) {
                metastore.drop(table.name());
            }
            return CatalogTable.NONE;
        }
        var wanted = HiveSchema.external(
                table.name(),
                HiveSchema.parquet(
                        HiveSchema.fields(definition.dataColumns(), List.of()),
                        table.store().uri(table.location())),
                HiveSchema.fields(CatalogLimits.listable(definition.partitionColumns()), List.of()));
        if (listed != null) {
            requireOwn(table, listed);
            requireKeysAsWritten(listed);
            if (!isOwnedBy(listed, head.table())
                    || !CatalogLimits.listable(HiveSchema.columns(listed.getPartitionKeys()))
                            .equals(HiveSchema.columns(wanted.getPartitionKeys()))) {
                // What is listed describes an earlier table in the same directory.
                metastore.drop(table.name());
                listed = null;
            }
        }
        if (listed == null) {
            mark(wanted, head);
            Annotations annotations = Annotations.of(definition);
            HiveSchema.annotate(wanted, annotations);
            // No alter can change a partition column, or its comment.
            wanted.getPartitionKeys()
                    .forEach(key -> key.setComment(annotations.comments().get(key.getName())));
        } else {
            evolve(listed, head);
        }
        String database = databaseLocation.apply(table.name().database());
        var current = listed == null ? wanted : listed;
        if (definition.partitionBy().isEmpty()) {
            return new UnpartitionedTable(metastore, current, listed != null, database);
        }
        if (listed == null) {
            metastore.create(wanted, database);
        }
        return new PartitionedTable(metastore, current, listed == null);
    }

    public static boolean isOwnedBy(Table listed, String ledger) {
        return ledger.equals(listed.getParameters().get(Parameters.OWNER));
    }

    static void mark(Table listed, Head head) {
        listed.putToParameters(Parameters.OWNER, head.table());
        listed.putToParameters(Parameters.KEYS, HiveSchema.fingerprint(listed.getPartitionKeys()));
        listed.putToParameters(
                Parameters.COLUMNS, HiveSchema.fingerprint(listed.getSd().getCols()));
    }

    private static void requireKeysAsWritten(Table listed) {
        String keys = HiveSchema.fingerprint(listed.getPartitionKeys());
        if (!keys.equals(listed.getParameters().getOrDefault(Parameters.KEYS, keys))) {
            throw new WeirException("the partition columns of " + HiveSchema.nameOf(listed)
                    + " were changed in the metastore, to (" + HiveSchema.spell(listed.getPartitionKeys())
                    + "); undo that, or drop the table there so that Weir lists it again");
        }
    }

    private static void requireOwn(HiveTable table, Table listed) {
        String location = listed.getSd() == null ? null : listed.getSd().getLocation();
        if (location == null || Directory.generationAt(table, "", location) == null) {
            throw new WeirException(
                    "the metastore has another table named " + table + (location == null ? "" : ", at " + location)
                            + ", and Weir's is at " + table.location() + "; rename one of them");
        }
        if (!listed.getParameters().containsKey(Parameters.OWNER)) {
            throw new WeirException("the metastore's table " + table
                    + " was not made by Weir; take it over with weir attach " + table + ", or drop it there");
        }
    }

    private void evolve(Table listed, Head head) throws IOException {
        List<FieldSchema> current = listed.getSd().getCols();
        List<FieldSchema> wanted = HiveSchema.fields(head.requireDefinition().dataColumns(), current);
        String written = listed.getParameters().get(Parameters.COLUMNS);
        String fingerprint = HiveSchema.fingerprint(wanted);
        String found = HiveSchema.fingerprint(current);
        if (!found.equals(fingerprint) && !found.equals(written)) {
            throw new WeirException("the columns of " + HiveSchema.nameOf(listed)
                    + " were changed in the metastore: it has (" + HiveSchema.spell(current) + ") and Weir has ("
                    + HiveSchema.spell(wanted) + "); undo that, or make the same change with ALTER TABLE in weir sql");
        }
        boolean redefined = !fingerprint.equals(written) || !found.equals(fingerprint);
        if (redefined) {
            listed.getSd().setCols(wanted);
            listed.putToParameters(Parameters.COLUMNS, fingerprint);
            listed.putToParameters(Parameters.COLUMNS_COMMIT, Long.toString(head.definedAt()));
            // Spark prefers its own copy of the columns.
            listed.getParameters().keySet().removeIf(key -> key.startsWith("spark.sql.sources.schema"));
        }
        boolean annotated = HiveSchema.annotate(listed, Annotations.of(head.requireDefinition()));
        boolean moved = IntStream.range(0, Math.min(current.size(), wanted.size()))
                .anyMatch(i -> isRefusedChange(current.get(i), wanted.get(i)));
        if (moved) {
            metastore.alterMovingColumns(listed);
        } else if (redefined || annotated) {
            metastore.alter(listed);
        }
    }

    /** The server compares types by position. It takes a wider number, but not a decimal for a double, nor always one that is nested. */
    private static boolean isRefusedChange(FieldSchema from, FieldSchema to) {
        if (from.getType().equals(to.getType())) {
            return false;
        }
        if (!from.getName().equalsIgnoreCase(to.getName())) {
            return true;
        }
        DataType before = DataType.parse(from.getType());
        DataType after = DataType.parse(to.getType());
        return before.isNested()
                ? !Columns.onlyAppends(before, after)
                : after instanceof DecimalType && Widening.asDecimal(before) == null;
    }
}
