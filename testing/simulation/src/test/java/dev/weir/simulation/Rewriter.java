package dev.weir.simulation;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.compactor.CompactOptions;
import dev.weir.compactor.Compactor;
import dev.weir.compactor.Shard;
import dev.weir.table.CrossCheck;
import dev.weir.table.HiveTable;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Runs the compactor, and the rewrites that SQL statements end in, with Java in place of their expressions. */
final class Rewriter {
    private final HiveTable table;
    private final Random random;
    private final List<String> partitions;
    private final Compactor compactor;

    Rewriter(Warehouse warehouse, TableName name, Random random, List<String> partitions) throws IOException {
        this.table = warehouse.hiveTable(name);
        this.random = random;
        this.partitions = partitions;
        this.compactor = new Compactor(
                new WriteContext(warehouse, TableSettings::defaults, Rows.BUDGET, null, false),
                new io.micrometer.core.instrument.composite.CompositeMeterRegistry());
    }

    /** Compacts the table; or updates or deletes some files of a partition, or drops it. */
    void rewrite() throws IOException {
        int kind = random.nextInt(10);
        if (kind >= 7) {
            compactor.pass(table.name(), new CompactOptions(true, Shard.WHOLE));
            return;
        }
        TableView view = TableView.latest(table);
        String partition = partitions.get(random.nextInt(partitions.size()));
        List<DataFile> inputs = view.snapshot().partition(partition).files().values().stream()
                .filter(file -> random.nextInt(3) > 0)
                .toList();
        if (inputs.isEmpty()) {
            return;
        }
        try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.UPDATE)) {
            rewrite.asEdit(Edit.UPDATE);
            inputs.forEach(rewrite::retire);
            if (kind == 0) {
                rewrite.drop(partition);
            }
            int rows = kind < 2 ? 0 : update(rewrite, partition, inputs);
            rewrite.expect(CrossCheck.rows(rows));
            rewrite.commit();
        }
    }

    private int update(PendingRewrite rewrite, String partition, List<DataFile> inputs) throws IOException {
        List<String> rows = new ArrayList<>();
        for (DataFile input : inputs) {
            try (ParquetFile file = rewrite.openInput(input)) {
                Rows.read(file).forEach(row -> rows.add(row + "'"));
            }
        }
        int cut = random.nextInt(rows.size() + 1);
        for (List<String> part : List.of(rows.subList(0, cut), rows.subList(cut, rows.size()))) {
            if (!part.isEmpty()) {
                Rows.write(part, rewrite.sink(partition, null));
            }
        }
        return rows.size();
    }
}
