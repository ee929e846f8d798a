package dev.weir.table.ledger;

/** What a commit is that can be taken back. Appends from Kafka, compactions and keyed merges are no edits. */
public enum Edit {
    INSERT,
    INSERT_OVERWRITE,
    LOAD,
    UPDATE,
    DELETE,
    MERGE,
    TRUNCATE,
    RETENTION,
    ALTER,
    DROP_PARTITION,
    DROP_TABLE,
    /** Takes back the last edit that has not been taken back. */
    UNDO;

    /** A table's last edit. While it is young, what any commit retires is kept. */
    public record Last(Edit kind, long version, long timeMillis) {}
}
