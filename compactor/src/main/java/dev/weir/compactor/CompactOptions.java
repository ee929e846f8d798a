package dev.weir.compactor;

import dev.weir.table.definition.TableName;
import java.util.List;

/**
 * @param tables empty for all of them
 * @param includeBusy whether to treat every partition as quiet
 */
public record CompactOptions(List<TableName> tables, boolean includeBusy, boolean dryRun, Shard shard) {
    public static final CompactOptions DEFAULT = new CompactOptions(List.of(), false, false, Shard.WHOLE);
}
