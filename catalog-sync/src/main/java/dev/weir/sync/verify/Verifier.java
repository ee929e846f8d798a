package dev.weir.sync.verify;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import dev.weir.sync.catalog.Listing;
import dev.weir.sync.hive.ListedTables;
import dev.weir.sync.reconcile.Reconciler;
import dev.weir.table.HiveTable;
import dev.weir.table.TableView;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.directory.Directory;
import dev.weir.table.directory.Inventory;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.ledger.TrimmedException;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.FileInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks that readers see exactly the live files. A partition that is in use is looked at again before it is blamed. */
public final class Verifier {
    private static final int LOOKS = 8;
    private static final Duration PAUSE = Duration.ofMillis(400);
    /** How long a running sync may take to act on a commit. */
    private static final long SETTLING_MILLIS = 3_000;

    private final HiveTable table;
    private final @Nullable ListedTables metastore;
    private final Set<String> soundFiles = new HashSet<>();

    public Verifier(HiveTable table, @Nullable ListedTables metastore) {
        this.table = table;
        this.metastore = metastore;
    }

    /** A difference counts only if every look finds one in the same partition. */
    public Verdict verify() throws IOException {
        Map<String, List<String>> standing = null;
        Snapshot snapshot = table.snapshot();
        for (int look = 1; ; look++) {
            standing = look(snapshot, standing == null ? null : standing.keySet());
            Snapshot latest = table.snapshot();
            boolean busy = table.nowMillis() - latest.head().timeMillis() < SETTLING_MILLIS;
            if (standing.isEmpty() || look == LOOKS || (look > 1 && !busy)) {
                break;
            }
            table.environment().sleep(PAUSE);
            snapshot = table.snapshot();
        }
        List<String> differences = new ArrayList<>(checkEntries(snapshot));
        standing.values().forEach(differences::addAll);
        return Verdict.of(
                new TableView(table, snapshot), Reconciler.state(table).away().size(), differences);
    }

    /** Checkpoints hide a damaged entry from everyone else. */
    private List<String> checkEntries(Snapshot snapshot) throws IOException {
        try {
            return table.ledger().replay(snapshot.version()).partitions().equals(snapshot.partitions())
                    ? table.ledger().checkBaseline()
                    : List.of("a checkpoint in " + table.layout().ledger()
                            + " disagrees with the commits; delete the checkpoint files");
        } catch (TrimmedException purgedMeanwhile) {
            return checkEntries(table.snapshot());
        } catch (WeirException e) {
            return List.of(String.valueOf(e.getMessage()));
        }
    }

    /** By partition, or by {@code /} for the table itself. */
    private Map<String, List<String>> look(Snapshot snapshot, @Nullable Set<String> only) throws IOException {
        TableDefinition definition = snapshot.head().requireDefinition();
        Map<String, List<String>> found = new TreeMap<>();
        Listing listed = metastore == null ? null : metastore.read(table.name());
        if (metastore != null && listed == null) {
            found.put("/", List.of("the table is not in the metastore; run weir sync --once"));
        } else if (listed != null) {
            String there = spell(listed.columns(), listed.partitionColumns());
            String here = spell(definition.dataColumns(), definition.partitionColumns());
            if (!there.equals(here)) {
                found.put("/", List.of("the metastore has the columns " + there + ", and the ledger " + here));
            }
        }
        Set<String> paths = new TreeSet<>();
        snapshot.partitions().forEach(partition -> paths.add(partition.path()));
        if (!definition.properties().containsKey(TableDefinition.LISTED_ONLY)) {
            paths.addAll(PartitionTree.homes(table.store(), table.location(), definition));
        }
        if (listed != null) {
            Set<String> names = paths.stream().map(ListedTables::respell).collect(Collectors.toSet());
            listed.partitions().keySet().stream()
                    .filter(name -> !names.contains(ListedTables.respell(name)))
                    .forEach(paths::add);
        }
        if (only != null && !only.contains("/")) {
            paths.retainAll(only);
        }
        Set<String> unsettled = new HashSet<>(Reconciler.state(table).unsettled());
        for (String path : paths) {
            List<String> differences = check(snapshot, snapshot.partition(path), listed, unsettled.contains(path));
            if (!differences.isEmpty()) {
                found.put(
                        path,
                        differences.stream()
                                .map(difference -> PartitionPath.describe(path) + ": " + difference)
                                .toList());
            }
        }
        return found;
    }

    private static String spell(StructType data, StructType partitions) {
        return data + " by " + CatalogLimits.listable(partitions);
    }

    private List<String> check(Snapshot snapshot, Partition partition, @Nullable Listing listed, boolean unsettled)
            throws IOException {
        String path = partition.path();
        List<String> differences = new ArrayList<>();
        Listing.Entry entry = listed == null
                ? null
                : listed.partitions().getOrDefault(path, listed.partitions().get(ListedTables.respell(path)));
        String generation = entry == null ? Directory.HOME : Directory.generationAt(table, path, entry.location());
        if (entry != null && generation == null) {
            return List.of("the metastore has it at " + entry.location() + ", which is not Weir's");
        }
        if (entry == null && partition.dropped() && unsettled) {
            return List.of();
        }
        if (listed != null && entry == null && !partition.dropped()) {
            differences.add("not in the metastore; run weir sync --once");
        } else if (entry != null
                && !partition.dropped()
                && !entry.equals(new Listing.Entry(
                        entry.location(), partition.rows(), partition.files().size(), partition.bytes()))) {
            differences.add("the metastore has " + entry.rows() + " rows in " + entry.files() + " files of "
                    + entry.bytes() + " bytes, and the ledger " + partition.rows() + " in "
                    + partition.files().size() + " of " + partition.bytes() + "; run weir sync --once");
        }
        Directory shown = Directory.list(table, Objects.requireNonNull(generation), path);
        if (shown.has(PartitionTree.SWAP_GUARD)) {
            differences.add("a swap of its files is unfinished, so readers fail; run weir sync --once");
        }
        Inventory inventory =
                new Inventory(snapshot.head(), partition, table.snapshot().partition(path), Map.of(generation, shown));
        for (DataFile file : partition.files().values()) {
            FileInfo copy = shown.copyOf(file);
            String at = shown.path(copy == null ? file.firstName() : copy.name());
            String fault = copy != null && soundFiles.contains(at)
                    ? null
                    : FileFaults.of(table.store(), at, copy, file, "the ledger");
            if (fault == null) {
                soundFiles.add(at);
            } else {
                differences.add(fault);
            }
        }
        inventory
                .staleIn(shown)
                .forEach(file -> differences.add(
                        shown.path(file.name()) + " is not live, but readers see it; run weir sync --once"));
        inventory
                .strangersIn(shown)
                .forEach(file -> differences.add(shown.path(file.name())
                        + " is not in the ledger; weir sync --once adopts it if it is Parquet"));
        return differences;
    }
}
