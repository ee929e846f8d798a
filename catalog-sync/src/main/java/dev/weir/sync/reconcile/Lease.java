package dev.weir.sync.reconcile;

import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.sync.catalog.CatalogUnreachableException;
import dev.weir.table.HiveTable;
import java.io.IOException;
import java.time.Duration;

/**
 * The right to move one table's partitions. It is held only for a pass, so that a service and one-shot commands take
 * turns. A metastore cannot refuse a stale alter, so a holder sends requests only in the first half of its term, and
 * nobody takes over before the term's end.
 */
final class Lease {

    /** This process was silent for so long that another took over its work. */
    static final class Lost extends IOException {}

    private final HiveTable table;
    private final LeaseLog log;
    private final long termMillis;
    private String holder;
    private boolean requestInFlight;

    Lease(HiveTable table, Duration term) {
        this.table = table;
        this.log = new LeaseLog(table);
        this.termMillis = term.toMillis();
        this.holder = table.environment().uniqueId();
    }

    /** As last read or written. */
    SyncState state() {
        return log.lastSeen().state();
    }

    boolean tryAcquire() throws IOException {
        LeaseLog.Term term = log.latest();
        boolean free =
                term.holder() == null || holder.equals(term.holder()) || table.nowMillis() >= term.expiresMillis();
        return free && log.append(holder, table.nowMillis() + termMillis, term.state());
    }

    /** Stores the state, and renews the lease. */
    void save(SyncState state) throws IOException {
        if (!log.append(holder, table.nowMillis() + termMillis, state)) {
            throw new Lost();
        }
    }

    void renewIfDue() throws IOException {
        while (log.lastSeen().expiresMillis() - table.nowMillis() < termMillis / 2) {
            save(state());
        }
    }

    /** @param request one that changes the store or the catalog */
    <T> T send(Task.Call<T> request) throws IOException {
        renewIfDue();
        requestInFlight = true;
        try {
            T result = request.run();
            requestInFlight = false;
            return result;
        } catch (CatalogUnreachableException | WeirException settled) {
            requestInFlight = false;
            throw settled;
        }
    }

    void run(Task.Work request) throws IOException {
        send(() -> {
            request.run();
            return true;
        });
    }

    /**
     * After a request whose outcome is unknown, everyone waits out a term, this process too.
     *
     * @return false if the lease had been lost, so that the state is not stored
     */
    boolean release(SyncState state) throws IOException {
        String leaving = requestInFlight ? holder : null;
        if (requestInFlight) {
            holder = table.environment().uniqueId();
            requestInFlight = false;
        }
        return log.append(leaving, table.nowMillis() + termMillis, state);
    }
}
