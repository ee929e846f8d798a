package dev.weir.table.watch;

import dev.weir.base.ServiceLoop;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * When a service looks at each table: once this process has seen a commit, and otherwise in turns. The more tables
 * there are, the longer each waits for its turn, so idle ones cost a fixed number of requests. For one thread.
 */
public final class Rota {
    public interface Visit {
        /** Returns false to be visited in the next round too. */
        boolean settles(TableName name) throws IOException;
    }

    /** @param share of the wait, drawn at random so that the turns spread out */
    private record Turn(long version, long atMillis, double share) {}

    private final Warehouse warehouse;
    private final Duration shortestWait;
    private final Duration waitPerTable;
    private final Map<TableName, Turn> turns = new HashMap<>();

    public Rota(Warehouse warehouse, Duration shortestWait, Duration waitPerTable) {
        this.warehouse = warehouse;
        this.shortestWait = shortestWait;
        this.waitPerTable = waitPerTable;
    }

    /** Visits those that are due, each as a part of the loop's round. */
    public void round(ServiceLoop loop, Collection<TableName> names, Visit visit) {
        for (TableName name : names) {
            long version = warehouse.lastSeenVersion(name);
            if (isDue(turns.get(name), version, names.size())) {
                turns.remove(name);
                loop.attempt(name, () -> {
                    if (visit.settles(name)) {
                        turns.put(name, new Turn(version, now(), 0.5 + Math.random()));
                    }
                });
            }
        }
    }

    private boolean isDue(@Nullable Turn last, long version, int tables) {
        return last == null
                || last.version != version
                || now() - last.atMillis
                        >= Math.max(shortestWait.toMillis(), Math.round(last.share * tables) * waitPerTable.toMillis());
    }

    private long now() {
        return warehouse.environment().clock().millis();
    }
}
