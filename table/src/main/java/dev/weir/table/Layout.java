package dev.weir.table;

import static dev.weir.table.partition.PartitionPath.join;

import org.jspecify.annotations.Nullable;

/**
 * Where a table's files lie. The work directory is beside the table, because globs read even hidden files under it.
 *
 * @param location the table's own directory
 */
public record Layout(String location) {
    public static final String WORK_SUFFIX = ".weir";
    public static final String STAGED_SUFFIX = ".staged";

    public String work() {
        return location + WORK_SUFFIX;
    }

    public String ledger() {
        return work() + "/ledger";
    }

    public String home(String partition) {
        return join(location, partition);
    }

    public String staging() {
        return work() + "/staging";
    }

    /** The suffix keeps it out of any glob for Parquet files. */
    public String staged(String name) {
        return staging() + "/" + name + STAGED_SUFFIX;
    }

    /** The reconciler's lease and timers. */
    public String sync() {
        return work() + "/sync";
    }

    public String spellings() {
        return work() + "/spellings";
    }

    public String loaded(String name) {
        return work() + "/loaded/" + name;
    }

    /** What undo and earlier states need. */
    public String history() {
        return work() + "/history";
    }

    /** Lists of an Iceberg table's files that are to be deleted. */
    public String trash() {
        return work() + "/trash";
    }

    /** Names the location that the name had before this one. */
    public String former() {
        return work() + "/former";
    }

    /** An empty file for each name that the table had before a RENAME. */
    public String renamedFrom() {
        return work() + "/renamed-from";
    }

    public String sides() {
        return work() + "/side";
    }

    public String side(String generation, String partition) {
        return join(sides(), generation, partition);
    }

    /** A side directory, or the home if the generation is null. */
    public String directory(@Nullable String generation, String partition) {
        return generation == null ? home(partition) : side(generation, partition);
    }

    public String deadLetters() {
        return work() + "/dead-letters";
    }

    public String deadLetters(long version) {
        return deadLetters() + "/" + version + ".jsonl";
    }
}
