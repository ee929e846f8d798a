package dev.weir.table.definition;

import dev.weir.base.WeirException;
import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the config says of a table, whatever feeds it.
 *
 * @param columns those declared; the ledger may hold more
 * @param retention how long a time partition is kept after its end; null keeps all
 * @param iceberg whether a new table is an Iceberg table
 * @param keepHistory for how long an edit can be taken back
 */
public record TableSettings(
        TableName name,
        StructType columns,
        List<PartitionKey> partitionBy,
        ZoneId timeZone,
        WriteOptions write,
        List<String> sortBy,
        @Nullable Duration retention,
        boolean iceberg,
        Duration keepHistory) {
    public static final Duration KEEP_HISTORY = Duration.ofHours(24);

    /** For a table that the config does not mention. */
    public static TableSettings defaults(TableName name) {
        return defaults(name, KEEP_HISTORY);
    }

    public static TableSettings defaults(TableName name, Duration keepHistory) {
        return new TableSettings(
                name,
                StructType.EMPTY,
                List.of(),
                ZoneOffset.UTC,
                WriteOptions.DEFAULT,
                List.of(),
                null,
                false,
                keepHistory);
    }

    /** How the files of a table that exists are written. A keyed table's are laid out for merging. */
    public WriteOptions write(TableDefinition table) {
        long fileBytes = table.number(ChangeTable.FILE_BYTES);
        return new WriteOptions(
                fileBytes == 0 ? write.fileBytes() : Math.min(fileBytes, write.fileBytes()),
                write.compression(),
                table.isIceberg() ? TimestampEncoding.INT64 : write.timestamps(),
                Stream.concat(
                                write.bloomFilters().stream(),
                                Stream.ofNullable(table.properties().get(ChangeTable.BLOOM_FILTER)))
                        .distinct()
                        .toList());
    }

    /** The definition of a new table with these columns. */
    public TableDefinition define(StructType allColumns) {
        return inItsFormat(new TableDefinition(allColumns, partitionBy, timeZone, Map.of()));
    }

    public TableDefinition inItsFormat(TableDefinition newTable) {
        return iceberg ? newTable.asIceberg() : newTable;
    }

    /**
     * The ledger's definition with the declared columns added.
     *
     * @throws WeirException if the config contradicts it
     */
    public TableDefinition applyTo(TableDefinition current) {
        if (iceberg && !current.isIceberg()) {
            throw new WeirException(
                    "table_format is iceberg in the config, but the table is a Hive table; run weir convert " + name
                            + " --to iceberg");
        }
        if (!partitionBy.isEmpty() && !partitionBy.equals(current.partitionBy())) {
            throw new WeirException("partition_by is " + partitionBy + " in the config but " + current.partitionBy()
                    + " in the table; put it back, or land the topic in a new table");
        }
        if (partitionBy.stream().anyMatch(PartitionKey::isTime)
                && !timeZone.normalized().equals(current.timeZone())) {
            throw new WeirException("time_zone is " + timeZone + " in the config but the table is partitioned in "
                    + current.timeZone() + "; put it back, or land the topic in a new table");
        }
        return current.withColumns(
                (StructType) Columns.markDeclared(Columns.addDeclared(current.columns(), columns), columns));
    }
}
