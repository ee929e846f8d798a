package dev.weir.keyed;

import dev.weir.columnar.type.StructType;
import dev.weir.sql.Bench;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.Columns;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** Makes the change table of {@code t} as a worker would. */
final class ChangeTables {
    private ChangeTables() {}

    /** @param columns those of a row, with the key {@code id} */
    static void create(Bench bench, String columns, String order) throws IOException {
        bench.table("t__changes")
                .define(none -> new TableDefinition(
                        Columns.addDeclared(StructType.parse(columns), ChangeTable.COLUMNS),
                        List.of(PartitionKey.identity(ChangeTable.STATE)),
                        ZoneOffset.UTC,
                        Map.of(ChangeTable.KEY, "id", ChangeTable.ORDER, order)));
    }
}
