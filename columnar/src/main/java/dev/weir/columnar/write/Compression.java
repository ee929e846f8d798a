package dev.weir.columnar.write;

public enum Compression {
    SNAPPY,
    ZSTD,
    GZIP,
    NONE
}
