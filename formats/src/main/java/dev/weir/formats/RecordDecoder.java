package dev.weir.formats;

/** Writes records into the rows of one batch. */
public interface RecordDecoder {
    /**
     * Fills a row whose values are all null. Unless this returns true, the caller clears the row.
     *
     * @return false if the record has a value that the batch has no column for: widen, then decode it again
     * @throws BadRecordException if the record is to be a dead letter
     * @throws SchemaConflictException if the table must stop
     * @throws RegistryUnavailableException if the call should be repeated later
     */
    boolean decode(Payload payload, int row) throws BadRecordException;
}
