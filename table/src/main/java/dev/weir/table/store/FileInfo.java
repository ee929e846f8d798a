package dev.weir.table.store;

/** @param stamp changes when the content does: an etag, or else the modification time */
public record FileInfo(String name, boolean isDirectory, long bytes, long modifiedMillis, String stamp) {
    /** One that exists only as a prefix of names. */
    public static FileInfo directory(String name) {
        return new FileInfo(name, true, 0, 0, "");
    }
}
