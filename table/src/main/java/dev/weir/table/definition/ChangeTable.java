package dev.weir.table.definition;

import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The table in which a keyed table's changes land. Workers append to one partition. The merge empties it, and keeps each key's
 * latest version, and nothing else of the row, in another. A purge moves those of deleted keys to a third.
 */
public final class ChangeTable {
    /** Its property that lists the key's columns, joined by commas. */
    public static final String KEY = "change_key";
    /** Its property that says what orders changes. */
    public static final String ORDER = "change_order";
    /** Starts an {@link #ORDER} by a version column. */
    public static final String BY_COLUMN = "column ";
    /** The keyed table's property: the version of the change table's ledger that its last merge consumed. */
    public static final String MERGED_THROUGH = "merged_through";
    /** The keyed table's property: when its last merge ran, in milliseconds since 1970. */
    public static final String MERGED_AT = "merged_at";
    /** The keyed table's property: the size of the files that its last merge replaced. */
    public static final String MERGE_RETIRED_BYTES = "merge_retired_bytes";
    /** The keyed table's property: the most that one of its files should hold. */
    public static final String FILE_BYTES = "merge_file_bytes";
    /** The keyed table's property: the key column that has a bloom filter. */
    public static final String BLOOM_FILTER = "merge_bloom_filter";

    /** The keyed table's property, for as long as it lacks the rows that a TRUNCATE statement took. */
    public static final String TRUNCATED = "truncated";

    /** Its property: how many dead letters were deleted, and so never reached the keyed table. */
    public static final String DISCARDED = "discarded_changes";

    public static final String STATE = "weir_state";
    public static final String PENDING = "pending";
    public static final String MERGED = "merged";

    /** The versions whose key has been replaced by its {@link #KEY_HASH}. */
    public static final String HASHED = "hashed";

    public static final String OPERATION = "weir_op";
    /** With the step, the source's position, or else the version column's value, or else the offset. Null in a tombstone that has none. */
    public static final String VERSION = "weir_version";

    public static final String STEP = "weir_step";
    public static final String OFFSET = "weir_offset";
    /** Kafka's. This and the columns after it are null in changes that were landed before they existed. */
    public static final String PARTITION = "weir_partition";
    /** Microseconds since 1970, by the connector's clock or else the record's timestamp. */
    public static final String SENT = "weir_sent";
    /** Positions can be compared only within one log. Null if the change has no position. */
    public static final String LOG = "weir_log";
    /** Microseconds since 1970, by the database's clock. */
    public static final String COMMITTED = "weir_committed";
    /** Debezium's marker, in a row that a snapshot read. That of the first or last row is followed by a space and the source's table. */
    public static final String SNAPSHOT = "weir_snapshot";
    /** Of a key's stored versions, that with the highest holds. */
    public static final String MERGE = "weir_merge";

    /**
     * The columns for which Debezium sent its placeholder, and which are null in the change. In a stored version each has the offset of
     * the change that gave its value, or -1 if none of this key did.
     */
    public static final String UNCHANGED = "weir_unchanged";
    /** In the delete with which an update changes a key: the new key's parts as text, binary ones in hexadecimal. */
    public static final String NEW_KEY = "weir_new_key";

    /** In place of a key that the table no longer has. */
    public static final String KEY_HASH = "weir_key_hash";

    public static final StructType COLUMNS = StructType.parse(OPERATION + ":string," + VERSION + ":bigint," + STEP
            + ":bigint," + OFFSET + ":bigint," + STATE + ":string," + PARTITION + ":int," + SENT + ":bigint," + LOG
            + ":string," + COMMITTED + ":bigint," + SNAPSHOT + ":string," + MERGE + ":bigint," + UNCHANGED
            + ":map<string,bigint>," + NEW_KEY + ":array<string>," + KEY_HASH + ":string");

    /** A {@link #LOG}. */
    public static final String POSTGRESQL = "postgresql";
    /** Starts a {@link #LOG} in which the step, a GTID's number, alone gives the order. */
    public static final String GTID = "gtid ";
    /** A {@link #SNAPSHOT}. */
    public static final String INCREMENTAL = "incremental";

    /** Its property that lists each {@link Rewind}. */
    public static final String REWINDS = "rewinds";

    private static final String SUFFIX = "__changes";

    public enum Operation {
        UPSERT,
        DELETE,
        TRUNCATE,
        NONE
    }

    /** The change table was taken back from one version to an earlier one, so the merges between the two count for nothing. */
    public record Rewind(long from, long to) {}

    private ChangeTable() {}

    public static TableName of(TableName keyed) {
        return new TableName(keyed.database(), keyed.table() + SUFFIX);
    }

    /** The keyed table that a change table of this name would feed, or null. */
    public static @Nullable TableName keyedTableOf(TableName name) {
        return name.table().endsWith(SUFFIX)
                ? new TableName(
                        name.database(), name.table().substring(0, name.table().length() - SUFFIX.length()))
                : null;
    }

    public static TableSettings settings(TableSettings keyed) {
        WriteOptions write = keyed.write();
        WriteOptions plain =
                new WriteOptions(write.fileBytes(), write.compression(), TimestampEncoding.INT64, List.of());
        List<PartitionKey> byState = List.of(PartitionKey.identity(STATE));
        return new TableSettings(
                of(keyed.name()),
                keyed.columns(),
                byState,
                ZoneOffset.UTC,
                plain,
                List.of(),
                null,
                false,
                TableSettings.KEEP_HISTORY);
    }

    public static boolean is(TableDefinition definition) {
        return definition.properties().containsKey(KEY);
    }

    public static List<Rewind> rewinds(TableDefinition changes) {
        return Pattern.compile("(\\d+)>(\\d+)")
                .matcher(changes.properties().getOrDefault(REWINDS, ""))
                .results()
                .map(pair -> new Rewind(Long.parseLong(pair.group(1)), Long.parseLong(pair.group(2))))
                .toList();
    }

    public static TableDefinition withRewind(TableDefinition changes, Rewind rewind) {
        return changes.withProperty(
                REWINDS,
                (changes.properties().getOrDefault(REWINDS, "") + " " + rewind.from() + ">" + rewind.to()).strip());
    }

    /** Whether the name leaves room for that of a change table. */
    public static boolean canServe(TableName keyed) {
        return TableName.isLegal(keyed.table() + SUFFIX);
    }

    public static StructType rowColumns(StructType changeColumns) {
        return changeColumns.without(Set.copyOf(COLUMNS.names()));
    }

    public static String partition(String state) {
        return STATE + "=" + state;
    }
}
