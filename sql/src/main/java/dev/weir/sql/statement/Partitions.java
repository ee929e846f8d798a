package dev.weir.sql.statement;

import dev.weir.base.WeirException;
import dev.weir.dialect.tree.Definition;
import dev.weir.dialect.tree.Expression;
import dev.weir.sql.engine.Context;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.change.Drops;
import dev.weir.table.change.Report;
import dev.weir.table.change.RowRouter;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** ADD PARTITION and DROP PARTITION. */
final class Partitions {
    private Partitions() {}

    /** As in Impala, the files that are in its directory become its rows. */
    static Report add(Definition.AddPartitions add, TableView view, Context context) throws IOException {
        TableDefinition definition = view.definition();
        Map<String, Partition> existing = new HashMap<>();
        view.snapshot().partitions().forEach(partition -> existing.put(partition.path(), partition));
        try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.ALTER);
                RowRouter router = new RowRouter(context, view, definition, rewrite)) {
            for (List<Expression> items : add.partitions()) {
                PartitionSpec spec = PartitionSpec.of(items, definition, context.scope());
                if (spec.fixed().size() < definition.partitionBy().size()) {
                    throw items.get(0)
                            .at()
                            .refuse("ADD PARTITION needs a value for each of "
                                    + definition.partitionColumns().names());
                }
                String path = router.include(context.partitionOf(router, spec.values(context.engine(), definition)));
                Partition partition = existing.get(path);
                if (partition == null) {
                    rewrite.empty(path);
                } else if (!add.ifAbsent() && !wasAdopted(partition)) {
                    throw items.get(0)
                            .at()
                            .refuse(view.table() + " already has " + partition.describe()
                                    + "; write ADD IF NOT EXISTS PARTITION");
                }
            }
            rewrite.asEdit(Edit.ALTER);
            context.commit(rewrite, CrossCheck.rows(0));
        }
        if (!context.isDryRun()) {
            context.readers().adopt(view.table());
        }
        return context.report(Alter.NAME, view.table().name());
    }

    /** Weir finds another engine's new directory before it is told of it. */
    private static boolean wasAdopted(Partition partition) {
        return !partition.files().isEmpty()
                && partition.files().values().stream().allMatch(file -> file.foreign() != null);
    }

    static Report drop(Definition.DropPartitions drop, TableView view, Context context) throws IOException {
        List<Partition> partitions = new ArrayList<>();
        for (List<Expression> comparisons : drop.partitions()) {
            partitions.addAll(PartitionSpec.matching(comparisons, view, context.engine()));
        }
        if (partitions.isEmpty() && !drop.ifPresent()) {
            throw new WeirException(
                    view.table() + " has no such partition; see SHOW PARTITIONS, or write DROP IF EXISTS PARTITION");
        }
        return new Drops(context).partitions(view, partitions);
    }
}
