package dev.weir.ingest.landing;

import dev.weir.base.WeirException;

/** Tells a wrong config, under which nearly every record fails, from a few bad records. */
final class FailureRate {
    private static final int WINDOW = 1000;
    /** Enough to judge a table that has never had a row. */
    private static final int FIRST_WINDOW = 20;

    private final double maxShare;
    private boolean hasHadRows;
    private long records;
    private long failures;
    private String lastReason = "";

    FailureRate(double maxShare, boolean hasHadRows) {
        this.maxShare = maxShare;
        this.hasHadRows = hasHadRows;
    }

    void landed(int rows) {
        records += rows;
        hasHadRows |= rows > 0;
    }

    /** Records that are good, and have no row. */
    void passed(int count) {
        records += count;
    }

    void failed(String reason) {
        records++;
        failures++;
        lastReason = reason;
    }

    boolean isDue() {
        return failures >= WINDOW;
    }

    /** @param committing whether dead letters are about to be committed */
    void check(boolean committing) {
        if (records >= (committing && !hasHadRows ? FIRST_WINDOW : WINDOW)) {
            if (failures > records * maxShare) {
                throw new WeirException(
                        failures + " of the last " + records
                                + " records failed, so the config is probably wrong. The last: " + lastReason
                                + ". Correct the table's format or columns; or set max_dead_letter_share: 1 to keep them all as dead letters");
            }
            records = 0;
            failures = 0;
        }
    }
}
