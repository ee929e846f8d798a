package dev.weir.columnar.page;

/**
 * A version 1 PLAIN page of an optional top-level column, as a file holds it.
 *
 * @param data compressed
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredPage(int rows, int rawBytes, byte[] data) {}
