package dev.weir.table;

import dev.weir.base.WeirException;
import dev.weir.table.adopt.OtherFormats;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.adopt.TableDirectory;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Action;
import dev.weir.table.ledger.Adopt;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Define;
import dev.weir.table.ledger.Drop;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Fence;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Handover;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Ledger;
import dev.weir.table.ledger.Loaded;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table as plain directories, with a ledger beside them. Only catalog-sync needs more of it than {@link Table}. */
public final class HiveTable implements Table {
    private static final long PLAIN_MILLIS = 5_000;
    private static final int ADOPTED_PER_COMMIT = 5_000;

    private final TableName name;
    private final Store store;
    private final Layout layout;
    private final Environment environment;
    private final Ledger ledger;
    private final Staging staging;
    private final Spellings spellings;
    private final Supplier<Duration> keepHistory;
    private volatile long plainUntilMillis;

    /** One that keeps no history. */
    public HiveTable(TableName name, Store store, String location, Environment environment, CatalogLimits limits) {
        this(name, store, location, environment, limits, () -> Duration.ZERO);
    }

    public HiveTable(
            TableName name,
            Store store,
            String location,
            Environment environment,
            CatalogLimits limits,
            Supplier<Duration> keepHistory) {
        this.keepHistory = keepHistory;
        this.name = name;
        this.store = store;
        this.layout = new Layout(location);
        this.environment = environment;
        this.ledger = new Ledger(store, layout.ledger(), environment, limits, this::checkOpening);
        this.spellings = new Spellings(this, limits.ignoresCase());
        this.staging = new Staging(this);
    }

    @Override
    public TableName name() {
        return name;
    }

    @Override
    public String location() {
        return layout.location();
    }

    @Override
    public Store store() {
        return store;
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public Environment environment() {
        return environment;
    }

    @Override
    public Duration keepHistory() {
        return keepHistory.get();
    }

    /** What a commit records of the edit that it is. */
    public @Nullable Edit ifKept(@Nullable Edit edit) {
        return keepHistory().isZero() ? null : edit;
    }

    public Ledger ledger() {
        return ledger;
    }

    public Staging staging() {
        return staging;
    }

    @Override
    public Spellings spellings() {
        return spellings;
    }

    @Override
    public String id() throws IOException {
        if (lastSeen().version() == 0 && head().version() == 0) {
            ledger.commit(new Fence(0));
        }
        return lastSeen().table();
    }

    /** A name for a generation or, with a suffix, for a file. */
    public String uniqueName() throws IOException {
        return FileNames.unique(id(), lastSeen().version(), environment);
    }

    @Override
    public long lostRaces() {
        return ledger.lostRaces();
    }

    @Override
    public List<Entry> history(long after, long through) throws IOException {
        return ledger.entries(after, through);
    }

    @Override
    public Timeline timeline() throws IOException {
        return new HiveTimeline(this);
    }

    @Override
    public @Nullable Loaded loaded(long version) throws IOException {
        Action load = ledger.landmark(version);
        return load == null ? null : load.loaded();
    }

    @Override
    public List<String> deadLetters(long version) throws IOException {
        byte[] bytes = store.read(layout.deadLetters(version));
        if (bytes == null) {
            // An undo may have been killed just after its commit.
            Shelf.returnLetters(this, Set.of(version));
            bytes = store.read(layout.deadLetters(version));
        }
        if (bytes == null) {
            throw new WeirException(
                    layout.deadLetters(version) + " is missing: it was replayed just now, or deleted by hand");
        }
        return List.of(new String(bytes, StandardCharsets.UTF_8).split("\n"));
    }

    @Override
    public Head lastSeen() {
        return ledger.lastSeen();
    }

    @Override
    public Head head() throws IOException {
        return ledger.head();
    }

    @Override
    public Snapshot snapshot() throws IOException {
        return ledger.snapshot();
    }

    @Override
    public Head define(Function<@Nullable TableDefinition, @Nullable TableDefinition> change) throws IOException {
        while (true) {
            Head head = ledger.head();
            TableDefinition wanted = change.apply(head.definition());
            if (wanted == null || wanted.equals(head.definition())) {
                return head;
            }
            if (head.isIceberg()) {
                throw new CommitRefusedException("the table became an Iceberg table meanwhile");
            }
            if (!head.exists() && !wanted.isIceberg()) {
                requirePlain();
            }
            try {
                if (!head.exists() && wanted.isAttached() && !head.suspended() && fileOfAnotherLedger() != null) {
                    // Its rows may have come from the topic that is to feed the table.
                    ledger.commit(Reposition.to(List.of(), true, head));
                }
                return ledger.commit(new Define(head.definedAt(), wanted));
            } catch (CommitRefusedException lostRace) {
                // Go round again with the winner's definition.
            }
        }
    }

    private void checkOpening(Action first) throws IOException {
        if (store.isEncrypted(location()) && !store.isEncrypted(layout.work())) {
            throw new WeirException(location() + " is in an encryption zone, and its rows would pass through "
                    + layout.work() + ", which is not; create that directory as an encryption zone too");
        }
        boolean adopts = first instanceof Reposition
                || (first instanceof Define define && define.definition().isAttached());
        if (!adopts) {
            requireNoOrphans();
        }
    }

    @Override
    public void requireNoOrphans() throws IOException {
        String orphan = fileOfAnotherLedger();
        // Another writer may have started the ledger, and written the file, meanwhile.
        if (orphan != null && head().version() == 0) {
            throw new WeirException(orphan + " was written by Weir, but its ledger " + layout.work()
                    + " is gone, so its rows could land twice. Put the ledger back; or keep the rows with weir attach "
                    + name
                    + "; or delete " + location() + " to start afresh");
        }
    }

    private @Nullable String fileOfAnotherLedger() throws IOException {
        Head head = lastSeen();
        return PartitionTree.walk(store, location()).entrySet().stream()
                .flatMap(directory -> directory.getValue().stream()
                        .filter(file -> FileNames.isOfAnotherLedger(head, file.name()))
                        .map(file -> layout.home(directory.getKey()) + "/" + file.name()))
                .findFirst()
                .orElse(null);
    }

    @Override
    public PendingAppend append(long layoutVersion) {
        return new HiveAppend(this, layoutVersion);
    }

    @Override
    public PendingRewrite rewrite(Snapshot base, Rewrite.Operation operation) {
        return new HiveRewrite(this, base, operation);
    }

    @Override
    public void publish(Head head) throws IOException {
        staging.publish(head);
    }

    @Override
    public void reposition(Reposition reposition) throws IOException {
        ledger.commit(reposition);
    }

    @Override
    public void drop(boolean keepFiles, long base, @Nullable Edit edit) throws IOException {
        Head head = head();
        Head dropped = ledger.commit(new Drop(keepFiles, base, head.isFed()), ifKept(edit));
        if (head.deadLetterCount() > 0) {
            publish(dropped);
            deleteSpentDeadLetters(dropped);
        }
    }

    @Override
    public void deleteSpentDeadLetters(Head head) throws IOException {
        // The offsets are past them, so an undo of the drop has to bring them back.
        Shelf shelf = head.endedByEdit() ? Shelf.current(this, head) : null;
        for (FileInfo file : store.list(layout.deadLetters())) {
            String version = file.name().replace(".jsonl", "");
            if (version.matches("\\d{1,18}")
                    && Long.parseLong(version) <= head.version()
                    && !head.deadLetters().containsKey(Long.parseLong(version))) {
                String path = layout.deadLetters(Long.parseLong(version));
                if (shelf == null) {
                    store.delete(path);
                } else {
                    store.move(path, shelf.path(version + Shelf.LETTERS));
                }
            }
        }
    }

    /** A compaction of many partitions asks at each commit, so a clean look stands for a few seconds. */
    @Override
    public @Nullable String otherFormat() throws IOException {
        long now = environment.clock().millis();
        if (now < plainUntilMillis) {
            return null;
        }
        String other = OtherFormats.around(store, location());
        plainUntilMillis = other == null ? now + PLAIN_MILLIS : 0;
        // Once it has been converted, the ledger refuses the commit, and the work is done again.
        return other == null || head().isIceberg() ? null : other;
    }

    @Override
    public void adopt(List<TableDirectory.Found> files) throws IOException {
        long layoutVersion = head().layout();
        for (int from = 0; from < files.size(); ) {
            Snapshot snapshot = snapshot();
            List<TableDirectory.Found> some = files.subList(from, Math.min(files.size(), from + ADOPTED_PER_COMMIT));
            Predicate<DataFile> known = snapshot.knownOriginals();
            List<DataFile> unknown = new ArrayList<>();
            for (TableDirectory.Found file : some) {
                DataFile described = describe(file.partition(), "", file.file(), file.rows());
                // Sync tells which of this ledger's own files are spent, and which a drop has left.
                if (!FileNames.isOwn(lastSeen(), file.file().name()) && !known.test(described)) {
                    unknown.add(described);
                }
            }
            try {
                ledger.commit(new Adopt(snapshot.version(), unknown, List.of(), List.of()));
                from += some.size();
            } catch (CommitRefusedException e) {
                // A running sync adopts the same files.
                if (head().layout() != layoutVersion) {
                    throw e;
                }
            }
        }
    }

    /** Another writer's file as the ledger lists it. The generation is empty for the home. */
    public DataFile describe(String partition, String generation, FileInfo file, long rows) throws IOException {
        String side = generation.isEmpty() ? null : generation;
        DataFile.Foreign original = new DataFile.Foreign(file.name(), file.stamp());
        return new DataFile(partition, uniqueName() + FileNames.PARQUET, file.bytes(), rows, side, null, original);
    }

    /** With any directories of its generation that this leaves empty. */
    public void deleteSideFile(String generation, String path) throws IOException {
        store.delete(path);
        for (String above = parent(path); above.contains(generation); above = parent(above)) {
            store.deleteIfEmpty(above);
        }
    }

    private static String parent(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }

    /** The ledgers of the dropped tables that had this name at other locations. */
    public List<HiveTable> predecessors(Stores stores) throws IOException {
        List<HiveTable> found = new ArrayList<>();
        Set<String> seen = new HashSet<>(Set.of(location()));
        for (byte[] named = store.read(layout.former()); named != null; ) {
            String location = new String(named, StandardCharsets.UTF_8);
            HiveTable former =
                    new HiveTable(name, stores.at(location), location, environment, CatalogLimits.NONE, keepHistory);
            if (!seen.add(location) || former.head().exists() || former.head().isIceberg()) {
                break;
            }
            found.add(former);
            named = former.store.read(former.layout.former());
        }
        return found;
    }

    /** Whether the directory holds anything that is not this table's, as a dropped external table leaves. */
    boolean holdsOthersFiles(boolean iceberg) throws IOException {
        Head head = head();

        // Only a table of the same format goes on clearing away what a dropped one left.
        Action ended = head.exists() || head.definedAt() == 0 ? null : ledger.landmark(head.definedAt());
        boolean own = head.exists()
                || (iceberg
                        ? ended instanceof Handover back && !back.keepFiles()
                        : ended instanceof Drop drop && !drop.keepFiles());
        return !own && !store.list(location()).isEmpty();
    }

    @Override
    public <T> T access(Snapshot snapshot, DataFile file, Access<T> reader) throws IOException {
        Partition partition = snapshot.partition(file.partition());
        for (int attempt = 0; ; attempt++) {
            try {
                return accessUnreplaced(partition, file, reader);
            } catch (FileNotFoundException | NoSuchFileException e) {
                partition = snapshot().partition(file.partition());
                if (!partition.files().containsKey(file.name())) {
                    throw new CommitRefusedException("another rewrite changed " + partition.describe() + " meanwhile");
                }
                if (attempt == 2) {
                    throw e;
                }
            }
        }
    }

    /** Another engine can give a file's name to a new file between our look and our read, so we look again after it. */
    <T> T accessUnreplaced(Partition partition, DataFile file, Access<T> reader) throws IOException {
        String path = locate(partition, file);
        T result = reader.at(path);
        if (!path.contains(file.name()) && !isOriginal(path, file)) {
            if (result instanceof Closeable opened) {
                opened.close();
            }
            throw new FileNotFoundException(path + " was deleted or replaced while it was being read");
        }
        return result;
    }

    /** The path of a copy of a live file, wherever publishing and the reconciler have got to with it. */
    public String locate(Partition partition, DataFile file) throws IOException {
        String home = layout.home(file.partition()) + "/" + file.name();
        List<String> places = new ArrayList<>();
        DataFile.Foreign foreign = file.foreign();
        if (foreign != null) {
            String original = layout.directory(file.generation(), file.partition()) + "/" + foreign.name();
            if (isOriginal(original, file)) {
                return original;
            }
        }
        // The home comes last as well, since files move towards it.
        places.add(home);
        places.add(layout.directory(file.generation(), file.partition()) + "/" + file.name());
        places.add(layout.directory(partition.generation(), file.partition()) + "/" + file.name());
        places.add(layout.staged(file.name()));
        places.add(home);
        for (String place : places) {
            if (store.stat(place) != null) {
                return place;
            }
        }
        throw new FileNotFoundException(home + " is in the ledger but not in the store; run weir verify " + name);
    }

    /** Whether the path still holds this file as another engine wrote it. */
    private boolean isOriginal(String path, DataFile file) throws IOException {
        FileInfo info = store.stat(path);
        return info != null && file.isOriginal(info);
    }

    @Override
    public String toString() {
        return name.toString();
    }
}
