package dev.weir.sync.purge;

import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.sync.reconcile.SyncState;
import dev.weir.table.HiveTable;
import dev.weir.table.Table;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Source;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * Deletes every copy of what a name's tables no longer have.
 *
 * @param grace how long running queries are waited for
 * @param keepsStatistics whether a metastore may have statistics of columns
 */
public record Purge(Warehouse warehouse, Passes passes, Duration grace, boolean keepsStatistics) {
    /** An older temporary file is a killed process's. */
    static final Duration LONGEST_WRITE = Duration.ofSeconds(10);

    /** A partition's way home takes two grace periods. */
    private static final int GRACE_PERIODS = 3;

    private static final Duration SPARE = Duration.ofMinutes(2);

    /** Runs a reconciler that has this grace period. */
    public interface Passes {
        /** @param whole whether it looks into every directory */
        SyncState run(HiveTable table, boolean whole) throws IOException;
    }

    /** Returns where deleted values may still be, in words. */
    public List<String> run(TableName name) throws IOException {
        Table table = warehouse.table(name);
        Table changes = warehouse.changesOf(name);
        List<TablePurge> purges = purgesOf(name);
        if (purges.isEmpty()) {
            table.requireExists();
        }
        List<TableName> reused = addEarlierNames(name, purges);
        for (TablePurge purge : purges) {
            purge.begin();
        }
        await(table, purges);
        List<String> unreached = elsewhere(table, changes == null ? table : changes);
        for (TablePurge purge : purges) {
            unreached.addAll(purge.finish());
        }
        reused.forEach(earlier -> unreached.add("the history of " + earlier
                + ", a name that this table once had and that has been used again; weir purge " + earlier));
        return unreached;
    }

    /** One for each directory that the name has had, and for its change table. */
    private List<TablePurge> purgesOf(TableName name) throws IOException {
        Table table = warehouse.table(name);
        Table changes = warehouse.changesOf(name);
        List<TablePurge> purges = new ArrayList<>();
        if (table.head().version() > 0) {
            purges.add(new TablePurge(table, warehouse.hiveTable(name), passes));
        }
        if (changes != null) {
            purges.add(new TablePurge(changes, warehouse.hiveTable(changes.name()), passes));
        }
        String first = warehouse.defaultLocation(name);
        Head earlier = first.equals(table.location())
                ? null
                : warehouse.at(name, first).head();
        if (earlier != null && earlier.version() > 0 && !earlier.exists() && !earlier.isIceberg()) {
            // A table of this name was dropped there, and the next was made elsewhere.
            purges.add(new TablePurge(warehouse.tableAt(name, first), warehouse.at(name, first), passes));
        }
        for (HiveTable former : warehouse.hiveTable(name).predecessors(warehouse.stores())) {
            if (!former.location().equals(first)) {
                purges.add(new TablePurge(warehouse.tableAt(name, former.location()), former, passes));
            }
        }
        return purges;
    }

    /** A RENAME leaves a copy of every row under the old name. Returns the names whose history is now another table's. */
    private List<TableName> addEarlierNames(TableName name, List<TablePurge> purges) throws IOException {
        List<TableName> reused = new ArrayList<>();
        Set<TableName> seen = new HashSet<>(Set.of(name));
        for (int i = 0; i < purges.size(); i++) {
            for (TableName earlier : purges.get(i).earlierNames()) {
                if (seen.add(earlier)) {
                    Head head = warehouse.table(earlier).head();
                    if (head.exists() || head.endedByEdit()) {
                        reused.add(earlier);
                    } else {
                        purges.addAll(purgesOf(earlier));
                    }
                }
            }
        }
        return reused;
    }

    private void await(Table table, List<TablePurge> purges) throws IOException {
        long deadline = table.nowMillis()
                + grace.multipliedBy(GRACE_PERIODS).plus(SPARE).toMillis();
        List<TablePurge> waiting = new ArrayList<>(purges);
        for (boolean told = false; ; told = true) {
            for (Iterator<TablePurge> each = waiting.iterator(); each.hasNext(); ) {
                if (each.next().advance(grace)) {
                    each.remove();
                }
            }
            if (waiting.isEmpty()) {
                return;
            }
            if (table.nowMillis() > deadline) {
                throw new WeirException(
                        "old files of " + table + " are still there, since its partitions are rewritten more often"
                                + " than they can come home; stop compaction and purge again, or pass --now");
            }
            if (!told && !grace.isZero()) {
                LoggerFactory.getLogger(Purge.class)
                        .info(
                                "{}: waiting for running queries, for up to {}; --now does not wait",
                                table,
                                Text.duration(grace.multipliedBy(2)));
            }
            table.environment().sleep(Duration.ofMillis(Math.max(100, Math.min(30_000, grace.toMillis() / 20))));
        }
    }

    /** @param landing the table that Kafka feeds */
    private List<String> elsewhere(Table table, Table landing) throws IOException {
        List<String> places = new ArrayList<>();
        Head fed = landing.head();
        fed.sources().values().stream()
                .map(Source::topic)
                .distinct()
                .sorted()
                .forEach(topic -> places.add(
                        "the topic " + topic + ", until Kafka's retention or compaction removes the records"));
        if (fed.deadLetterCount() > 0) {
            places.add(Text.count(fed.deadLetterCount(), "dead letter") + "; weir dead-letters " + table
                    + " --discard deletes them");
        }
        if (keepsStatistics && table.head().exists() && !table.head().isIceberg()) {
            places.add(
                    "the least and greatest numbers and dates in the metastore, if COMPUTE STATS has run; run it again");
        }
        places.add(
                Stores.isLocal(table.location())
                        ? "backups and snapshots of the disk"
                        : "old versions in a versioned bucket, and the store's snapshots, replicas and trash");
        return places;
    }
}
