package dev.weir.simulation;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import dev.weir.sync.purge.Purge;
import dev.weir.sync.reconcile.Reconciler;
import dev.weir.sync.reconcile.Timing;
import dev.weir.table.Commit;
import dev.weir.table.HiveTable;
import dev.weir.table.Layout;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.history.Past;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.TrimmedException;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Workers, compactors, reconcilers, another engine and slow readers on one table, all decided by a seed. */
public final class Simulation {
    private static final long HORIZON = 14 * Faults.GRACE;
    private static final Timing TIMING = new Timing(
            Duration.ofMillis(Faults.GRACE), Duration.ofMillis(Faults.LEASE), Duration.ofMillis(Faults.GRACE));
    private static final TableName NAME = TableName.parse("db.t");
    private static final Pattern LOOKALIKE = Pattern.compile(": (/\\S+) .*has the name and size of");
    private static final Layout LAYOUT = new Layout("/w/db.db/t");

    private interface Start {
        Step get() throws IOException;
    }

    private interface Step {
        void run() throws IOException;
    }

    private final Random random;
    private final Scheduler scheduler = new Scheduler();
    private final Disk disk = new Disk(scheduler);
    private final History history = new History();
    private final Faults faults;
    private final FaultyCatalog catalog;
    private final List<String> partitions;
    private final List<Worker> workers = new ArrayList<>();
    /** The files that an operator has renamed under running queries. */
    private final Set<List<String>> renamed = new HashSet<>();

    private final boolean renames;
    private final Duration keepHistory;
    private boolean othersDelete;
    /** In some runs everything happens within a lease or two; in the others, over many grace periods. */
    private final int haste;

    private final long end;
    private int foreignRows;
    private int queries;
    private boolean purging;
    private int purges;
    /** When the latest pass began that showed every partition. */
    private long shownMillis;

    private Simulation(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        faults = new Faults(scheduler, random);
        catalog = new FaultyCatalog(disk, faults);
        partitions = List.of(List.of(""), List.of("p=a"), List.of("p=a", "p=b")).get(random.nextInt(3));

        renames = random.nextBoolean();
        keepHistory = Duration.ofDays(seed % 4 == 0 ? 0 : 365);
        haste = random.nextInt(3) == 0 ? 20 : 1;
        end = scheduler.millis() + HORIZON / haste;
    }

    /**
     * @return how many rewrites committed, how many queries were judged, how many entries fell into a gap, and how many purges ended
     * @throws AssertionError naming the seed and the promise that was broken
     */
    public static int[] run(long seed) {
        Simulation simulation = new Simulation(seed);
        try {
            simulation.storm();
            simulation.settle();
        } catch (AssertionError e) {
            throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
        }
        return new int[] {
            simulation.history.rewrites, simulation.queries, simulation.history.entriesInGaps, simulation.purges
        };
    }

    private void storm() {
        faults.calm = true;
        scheduler.spawn(() -> open(Faults.UNBOUNDED)
                .define(none -> partitions.contains("")
                        ? new TableDefinition(StructType.parse("id:string"), List.of())
                        : new TableDefinition(
                                StructType.parse("id:string,p:string"), List.of(PartitionKey.identity("p")))));
        scheduler.run();
        faults.calm = false;
        long rewritePace = Faults.GRACE * (1 + random.nextInt(8));
        for (int i = 0; i < 2; i++) {
            process(3 * Faults.GRACE, () -> worker()::poll);
            process(rewritePace, () -> new Rewriter(warehouse(Faults.UNBOUNDED), NAME, random, partitions)::rewrite);
            process(Faults.GRACE, () -> {
                Reconciler reconciler = reconciler();
                return () -> reconcile(reconciler, random.nextInt(3) == 0);
            });
            process(Faults.GRACE / 10, () -> this::query);
        }
        process(Faults.GRACE / 2, () -> this::globQuery);
        if (random.nextInt(3) > 0) {
            boolean deletes = random.nextBoolean();
            othersDelete = deletes;
            process(
                    2 * Faults.GRACE,
                    () -> deletes && random.nextInt(3) == 0
                            ? this::deleteAsAnotherEngine
                            : this::insertAsAnotherEngine);
        }
        if (haste == 1 && random.nextInt(3) == 0) {
            faults.freezes = 0.15;
            for (int i = 0; i < 2; i++) {
                process(2 * Faults.GRACE, () -> {
                    HiveTable table = open(Faults.UNBOUNDED);
                    return () -> trim(table);
                });
            }
            process(Faults.GRACE, () -> new FormatOneWriter(open(Faults.UNBOUNDED), history)::commit);
            purging = random.nextBoolean();
            if (purging) {
                process(6 * Faults.GRACE, () -> this::purge);
            }
        }
        scheduler.run();
    }

    /** With no regard to an entry's age, so that writers are often frozen across it. */
    private void trim(HiveTable table) throws IOException {
        long limit = Math.min(table.head().version(), Reconciler.state(table).entriesNeededAfter());
        table.ledger().trimmer().trim(limit, Long.MAX_VALUE);
    }

    private void purge() throws IOException {
        Reconciler reconciler = reconciler();
        Purge.Passes passes = (table, whole) -> {
            while (!(whole ? reconciler.tryWholePass() : reconciler.tryPass(false))) {
                scheduler.sleep(Faults.LEASE / 4);
            }
            if (!reconciler.state().stuck().isEmpty() || (!faults.calm && scheduler.millis() > end)) {
                throw new IOException("the operator gives up");
            }
            return reconciler.state();
        };
        try {
            new Purge(warehouse(Faults.UNBOUNDED), passes, TIMING.grace(), false).run(NAME);
            purges++;
        } catch (WeirException e) {
            History.check(
                    e instanceof TrimmedException || e.getMessage().contains("rewritten more often"),
                    () -> "P9: " + e.getMessage());
        }
    }

    /** Repeats a step until the horizon. It starts afresh after a crash, and now and then as a one-shot run does. */
    private void process(long longestRest, Start start) {
        scheduler.spawn(() -> {
            Step step = null;
            while (scheduler.millis() < end) {
                scheduler.sleep(random.nextLong(longestRest / haste));
                try {
                    step = step == null || random.nextInt(8) == 0 ? start.get() : step;
                    step.run();
                } catch (Scheduler.Killed | IOException | CommitRefusedException | TrimmedException e) {
                    // The next step tries again.
                } catch (WeirException e) {
                    throw new AssertionError("P1: a sound table was refused: " + e.getMessage(), e);
                }
                step = scheduler.restart() ? null : step;
            }
            return null;
        });
    }

    private Warehouse warehouse(long changesLandWithin) {
        Store store = new FaultyStore(disk, faults, history, renames, changesLandWithin);
        return new Warehouse(
                location -> store, "/w", environment(), CatalogLimits.NONE, hive -> hive, name -> keepHistory);
    }

    private HiveTable open(long changesLandWithin) {
        return new HiveTable(
                NAME,
                warehouse(changesLandWithin).stores().at(LAYOUT.location()),
                LAYOUT.location(),
                environment(),
                CatalogLimits.NONE,
                () -> keepHistory);
    }

    private Environment environment() {
        return new Environment(scheduler, random, duration -> scheduler.sleep(duration.toMillis()));
    }

    private Worker worker() {
        workers.add(new Worker(open(Faults.UNBOUNDED), random, partitions));
        return workers.get(workers.size() - 1);
    }

    private Reconciler reconciler() {
        return new Reconciler(
                open(Faults.LEASE / 2),
                catalog,
                TIMING,
                new io.micrometer.core.instrument.composite.CompositeMeterRegistry());
    }

    private void reconcile(Reconciler reconciler, boolean sweep) throws IOException {
        long startMillis = scheduler.millis();
        if (!(sweep || reconciler.isDue()) || !reconciler.tryPass(sweep)) {
            return;
        }
        try {
            reconciler.state().requireNoneStuck(NAME);
            history.shownVersion =
                    Math.max(history.shownVersion, reconciler.state().version());
            shownMillis = Math.max(shownMillis, startMillis);
        } catch (WeirException stuck) {
            followAdvice(reconciler, stuck.getMessage());
        }
    }

    /** As an operator does, who knows that the table has not been moved. */
    private void followAdvice(Reconciler reconciler, String message) throws IOException {
        Matcher lookalike = LOOKALIKE.matcher(message);
        if (lookalike.find()) {
            String path = lookalike.group(1);
            if (disk.get(path) != null) {
                renamed.add(history.rowsOf(disk.get(path).content()));
                disk.rename(path, path + "_copy_" + disk.get(path).stamp());
            }
        } else if (message.contains("--accept")) {
            List<String> stuck = reconciler.state().stuck();
            try {
                reconciler.tryPass(false, true);
            } finally {
                stuck.forEach(history::conflictAccepted);
            }
        }
    }

    /** Asks the catalog, lists the directory and reads its files, all within the grace period. */
    private void query() {
        String partition = partitions.get(random.nextInt(partitions.size()));
        long shown = history.shownVersion;
        String location = catalog.locations.get(partition);
        List<String> seen = new ArrayList<>();
        if (location != null) {
            long length = random.nextBoolean() ? Faults.GRACE - 1 : random.nextLong(Faults.GRACE / 10);
            length /= haste;
            long planning = random.nextLong(length + 1);
            scheduler.sleep(planning);
            History.check(disk.isDirectory(location), () -> "P3: a query found no directory " + location);
            Map<String, List<String>> listed = read(location);
            scheduler.sleep(length - planning);
            listed.forEach((path, rows) -> {
                Disk.File file = disk.get(path);
                History.check(
                        (file != null && history.rowsOf(file.content()).equals(rows))
                                || history.isDoomed(rows)
                                || renamed.contains(rows),
                        () -> "P3: a query lost " + path);
                seen.addAll(rows);
            });
        }
        history.checkQuery(partition, shown, seen);
        queries++;
    }

    /** Reads the home, whatever the catalog says. It may fail, or be out of date, but not see two generations. */
    private void globQuery() {
        String partition = partitions.get(random.nextInt(partitions.size()));
        if (disk.get(LAYOUT.home(partition) + "/" + PartitionTree.SWAP_GUARD) == null) {
            history.checkQuery(
                    partition,
                    0,
                    read(LAYOUT.home(partition)).values().stream()
                            .flatMap(List::stream)
                            .toList());
        }
    }

    private Map<String, List<String>> read(String directory) {
        Map<String, List<String>> files = new TreeMap<>();
        for (FileInfo file : disk.list(directory)) {
            String path = directory + "/" + file.name();
            History.check(!file.name().equals(PartitionTree.SWAP_GUARD), () -> "P3: a query met " + path);
            files.put(path, history.rowsOf(disk.get(path).content()));
        }
        return files;
    }

    /** As Hive does: at the location that it was told, however long ago, under the first name that is free. */
    private void insertAsAnotherEngine() throws IOException {
        String location = catalog.locations.get(partitions.get(random.nextInt(partitions.size())));
        if (location != null) {
            scheduler.sleep(random.nextLong(random.nextInt(4) == 0 ? Faults.UNBOUNDED : 1_000));
            int copy = 0;
            while (disk.get(location + "/000000_" + copy) != null) {
                copy++;
            }
            List<String> rows = List.of("foreign" + (100 + foreignRows++));
            history.writtenByAnotherEngine(
                    disk.write(location + "/000000_" + copy, Rows.encode(rows)).stamp(), rows);
        }
    }

    private void deleteAsAnotherEngine() {
        String partition = partitions.get(random.nextInt(partitions.size()));
        String location = catalog.locations.get(partition);
        List<String> paths =
                location == null ? List.of() : List.copyOf(read(location).keySet());
        if (!paths.isEmpty()) {
            String path = paths.get(random.nextInt(paths.size()));
            Disk.File file = disk.get(path);
            history.deletedByAnotherEngine(
                    partition, history.rowsOf(file.content()), file.modifiedMillis() < shownMillis);
            disk.delete(path);
        }
    }

    /** With the faults over, one-shot runs alone must bring the table to rest. */
    private void settle() {
        faults.calm = true;
        scheduler.spawn(() -> {
            for (Worker stopped : workers) {
                stopped.dropBuffers();
            }
            Worker worker = worker();
            for (int i = 0; worker.poll(); i++) {
                History.check(i < 100, () -> "P1: ingest never ends");
            }
            for (int i = 0; i < 8; i++) {
                scheduler.sleep(Faults.GRACE);
                try {
                    reconcile(reconciler(), true);
                } catch (TrimmedException e) {
                    throw new AssertionError("P4: sync cannot go on: " + e.getMessage(), e);
                }
                query();
            }
            checkAtRest(open(Faults.UNBOUNDED));
            checkHistory(open(Faults.UNBOUNDED));
            if (purging) {
                purge();
                checkAtRest(open(Faults.UNBOUNDED));
                History.check(
                        disk.filesUnder(LAYOUT.history()).isEmpty(),
                        () -> "P9: a purge left " + disk.filesUnder(LAYOUT.history()));
            }
            return null;
        });
        scheduler.run();
    }

    /** Whatever sync was doing when it failed, it has kept every file of the states that are said to be readable. */
    private void checkHistory(HiveTable table) throws IOException {
        if (othersDelete || !renamed.isEmpty()) {
            return;
        }
        Past past = Past.of(table);
        Set<DataFile> checked = new HashSet<>();
        for (Commit commit : past.commits()) {
            if (commit.counts().filesAdded() > 0 && past.isReadable(commit)) {
                TableView state = past.atVersion(commit.version());
                for (DataFile file : state.files()) {
                    try {
                        if (checked.add(file)) {
                            int rows = state.access(
                                    file,
                                    path -> history.rowsOf(disk.get(path).content())
                                            .size());
                            History.check(
                                    rows == file.rows(), () -> "P9: " + file + " was kept with " + rows + " rows");
                        }
                    } catch (WeirException e) {
                        throw new AssertionError("P9: " + e.getMessage(), e);
                    }
                }
            }
        }
    }

    private void checkAtRest(HiveTable table) throws IOException {
        history.checkAllArrived(Worker.records());
        History.check(
                table.ledger()
                        .replay(table.head().version())
                        .partitions()
                        .equals(table.snapshot().partitions()),
                () -> "P1: the baseline and the checkpoint disagree");
        for (String partition : partitions) {
            history.checkDeletesHeld(partition);
            String home = LAYOUT.home(partition);
            List<String> rows =
                    read(home).values().stream().flatMap(List::stream).sorted().toList();
            History.check(
                    rows.equals(history.liveRows(partition)),
                    () -> "P4: " + home + " holds " + rows + ", not " + history.liveRows(partition));
            String expected = table.snapshot().partition(partition).dropped() && !partition.isEmpty() ? null : home;
            History.check(
                    Objects.equals(catalog.locations.get(partition), expected),
                    () -> "P4: the catalog has " + catalog.locations);
        }
        List<String> deadLetters = disk.filesUnder(LAYOUT.work() + "/dead-letters").stream()
                .flatMap(path -> history.rowsOf(disk.get(path).content()).stream())
                .sorted()
                .toList();
        History.check(deadLetters.equals(history.deadLetters()), () -> "P1: the dead letters are " + deadLetters);
        for (String directory : List.of(LAYOUT.staging(), LAYOUT.sides())) {
            History.check(
                    disk.list(directory).isEmpty(),
                    () -> "P4: left over: " + disk.list(directory) + disk.filesUnder(directory));
        }
    }
}
