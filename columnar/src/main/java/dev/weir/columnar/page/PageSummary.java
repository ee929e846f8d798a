package dev.weir.columnar.page;

/** What the page index says of a page that has values and no NaN. The bounds are PLAIN values with no length. */
@SuppressWarnings("ArrayRecordComponent")
public record PageSummary(int nulls, byte[] min, byte[] max) {}
