package dev.weir.sync.hive;

import dev.weir.sync.catalog.Placement;
import dev.weir.table.ledger.Partition;
import java.util.HashMap;
import java.util.Map;

/** The parameters that Weir keeps on tables and partitions. */
final class Parameters {
    /** The id of the ledger that owns the table. */
    static final String OWNER = "weir.id";
    /** The fingerprint of the columns as Weir last wrote them. */
    static final String COLUMNS = "weir.columns";
    /** The commit that last changed them, until which no partition has them. */
    static final String COLUMNS_COMMIT = "weir.columns.commit";
    /** A fingerprint of the partition keys. Tables of the first release lack it. */
    static final String KEYS = "weir.keys";
    /** The names of the parameters that came from TBLPROPERTIES, one on each line. */
    static final String PROPERTIES = "weir.properties";
    /** Impala skips an alter that changes only sizes, so this changes with each commit. */
    static final String COMMIT = "weir.commit";

    /** While an insert event is owed: the commit up to which listeners have been told, and the count of files then. */
    static final String ANNOUNCED_COMMIT = "weir.announced.commit";

    static final String ANNOUNCED_FILES = "weir.announced.files";
    static final String COMPLETE = "weir.complete";
    static final String LATE_COMMIT = "weir.late.commit";
    static final String ROWS = "numRows";
    static final String FILES = "numFiles";
    static final String BYTES = "totalSize";

    private Parameters() {}

    /** The listed parameters with exact statistics; equal to them if there is nothing to change. */
    static Map<String, String> of(Placement placement, Map<String, String> listed) {
        Partition partition = placement.partition();
        Map<String, String> parameters = new HashMap<>(listed);
        parameters.put(ROWS, Long.toString(partition.rows()));
        parameters.put(FILES, Integer.toString(partition.files().size()));
        parameters.put(BYTES, Long.toString(partition.bytes()));
        parameters.put(COMMIT, Long.toString(partition.changedAt()));
        if (placement.complete()) {
            parameters.put(COMPLETE, "true");
        }
        if (placement.late()) {
            parameters.put(LATE_COMMIT, Long.toString(partition.appendedAt()));
        }
        if (!parameters.equals(listed)) {
            // Without this one, version 4 lists the directory to count its files.
            parameters.putIfAbsent("numFilesErasureCoded", "0");
            // These would describe the old rows, and Hive answers count(*) from statistics that are flagged accurate.
            parameters
                    .keySet()
                    .removeIf(key -> key.equals("COLUMN_STATS_ACCURATE")
                            || key.equals("rawDataSize")
                            || key.equals("transient_lastDdlTime")
                            || key.startsWith("spark.sql.statistics."));
        }
        return parameters;
    }

    static long number(Map<String, String> parameters, String key) {
        String value = parameters.getOrDefault(key, "");
        return value.matches("\\d{1,18}") ? Long.parseLong(value) : -1;
    }
}
