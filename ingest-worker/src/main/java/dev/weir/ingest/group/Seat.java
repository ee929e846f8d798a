package dev.weir.ingest.group;

import org.jspecify.annotations.Nullable;

/** One table's place in its worker's {@link Membership}, which guards all that changes here. */
public final class Seat {
    private final Membership membership;
    private final Runnable wake;

    /** Whether its table is still starting. */
    boolean expected = true;

    Roster.@Nullable Claim claim;
    private volatile @Nullable Share share;
    private volatile @Nullable RuntimeException failure;
    private long sharedMillis;

    Seat(Membership membership, Runnable wake) {
        this.membership = membership;
        this.wake = wake;
    }

    /** @param table the same text in all workers that are to share the table */
    public void take(String table) {
        synchronized (membership) {
            vacate();
            claim = new Roster.Claim(Roster.hash(table), 0);
            membership.add(this);
        }
    }

    /** Leaves the table to other workers. The seat can be taken again. */
    public void vacate() {
        synchronized (membership) {
            membership.remove(this);
            expected = false;
            claim = null;
            share = null;
            failure = null;
        }
    }

    /** Null until the group has answered. Throws what keeps the worker out of the group for good. */
    public @Nullable Share share() {
        if (failure != null) {
            throw failure;
        }
        return share;
    }

    /** Says that the table holds nothing outside this share any more. */
    public void settle(Share settled) {
        synchronized (membership) {
            if (claim != null && settled.equals(share) && claim.held() != 0 && claim.held() != settled.signature()) {
                claim = new Roster.Claim(claim.table(), settled.signature());
                membership.announce();
            }
        }
    }

    /** Other workers wait no longer for a table that cannot commit. The ledger refuses whichever is later. */
    void settleIfSharedBefore(long millis) {
        if (share != null && sharedMillis < millis) {
            settle(share);
        }
    }

    void give(Share given, long nowMillis) {
        if (claim != null && !given.equals(share)) {
            claim = given.clear() ? new Roster.Claim(claim.table(), given.signature()) : claim;
            share = given;
            sharedMillis = nowMillis;
            wake.run();
        }
    }

    void fail(RuntimeException cause) {
        failure = cause;
        wake.run();
    }
}
