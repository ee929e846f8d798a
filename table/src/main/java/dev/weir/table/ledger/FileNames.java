package dev.weir.table.ledger;

/**
 * A data file is {@code weir-<table>-<seen>-<unique>.parquet}, and a generation is the same without the suffix. The
 * table's id tells Weir's files from foreign ones. {@code seen} is the ledger version that the writer had read, which
 * is what a {@link Fence} judges.
 */
public final class FileNames {
    public static final String PARQUET = ".parquet";

    private FileNames() {}

    public static String unique(Head head, Environment environment) {
        return prefix(head) + head.version() + "-" + environment.uniqueId();
    }

    public static boolean isOwn(Head head, String name) {
        return name.startsWith(prefix(head));
    }

    public static long seenBy(String name) {
        return Long.parseLong(name.split("-")[2]);
    }

    private static String prefix(Head head) {
        if (head.version() == 0) {
            throw new IllegalStateException("the ledger has no id before its first commit");
        }
        return "weir-" + head.table() + "-";
    }
}
