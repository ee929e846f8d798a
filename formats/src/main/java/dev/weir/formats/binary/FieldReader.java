package dev.weir.formats.binary;

import dev.weir.formats.BadRecordException;

/** Reads one value into one place in a batch. */
public interface FieldReader {
    void read(BinaryCursor in, int position) throws BadRecordException;
}
