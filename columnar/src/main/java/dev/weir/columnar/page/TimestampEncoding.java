package dev.weir.columnar.page;

public enum TimestampEncoding {
    /** The only form that Hive 2.3 to 4 all read. */
    INT96,
    /** Microseconds, not adjusted to UTC. Needs Hive 4 or Impala 3.2. */
    INT64
}
