package dev.weir.table.iceberg;

import dev.weir.base.WeirException;
import dev.weir.table.HiveTable;
import dev.weir.table.PendingAppend;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Shelf;
import dev.weir.table.Spellings;
import dev.weir.table.Staging;
import dev.weir.table.TableView;
import dev.weir.table.Timeline;
import dev.weir.table.adopt.TableDirectory;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Action;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Define;
import dev.weir.table.ledger.Drop;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.LedgerJson;
import dev.weir.table.ledger.Loaded;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.Locations;
import dev.weir.table.store.RoutingStore;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An Iceberg table, from its making to its drop. Its metadata is the only log. A commit is one of the ledger's actions,
 * checked against the metadata that it then replaces.
 */
final class IcebergTable extends BesideLedger {
    private static final Logger LOG = LoggerFactory.getLogger(IcebergTable.class);

    /** Makes the attempt's snapshot, after any checks of its own. */
    interface Files {

        void applyTo(IcebergVersion base, Attempt attempt) throws IOException;
    }

    /** Only dead letters pass through it. */
    final Staging staging;

    private final TableOperations operations;
    private final long born;
    private final Trash trash;
    private final AtomicLong lostRaces = new AtomicLong();
    private final Map<Snapshot, IcebergIndex> indexes = Collections.synchronizedMap(new WeakHashMap<>());
    private @Nullable IcebergVersion known;
    private volatile Head lastSeen;
    private volatile String location;
    private final Store store;

    /** @param born see {@link IcebergState#born} */
    IcebergTable(HiveTable ledger, TableOperations operations, long born, Stores stores) {
        super(ledger);
        this.staging = new Staging(ledger);
        this.operations = operations;
        this.born = born;
        this.trash = new Trash(ledger, stores);
        this.store = new RoutingStore(stores);
        this.location = ledger.location();
        this.lastSeen = ledger.lastSeen();
    }

    long born() {
        return born;
    }

    TableOperations operations() {
        return operations;
    }

    FileIO io() {
        return operations.io();
    }

    @Override
    public Store store() {
        return store;
    }

    @Override
    public String location() {
        return location;
    }

    /** A catalog may keep a table away from its ledger. */
    void locate(TableMetadata metadata) {
        location = operations instanceof DirectoryOperations || Locations.same(metadata.location(), ledger.location())
                ? ledger.location()
                : Stores.normalize(metadata.location());
    }

    String dataDirectory() {
        return location() + "/data";
    }

    String uniqueName() {
        return FileNames.unique(id(), lastSeen.version(), environment());
    }

    /** Null if another engine has dropped the table. */
    @SuppressWarnings("ReferenceEquality")
    synchronized @Nullable IcebergVersion refresh() throws IOException {
        TableMetadata metadata = StoreIO.checked(operations::refresh);
        if (known == null || known.metadata != metadata) {
            IcebergState state = IcebergState.of(metadata);
            if (state == null || state.born() != born || !state.head().table().equals(id())) {
                return null;
            }
            known = new IcebergVersion(metadata, state, io(), known);
            locate(metadata);
            lastSeen = known.head;
        }
        return known;
    }

    IcebergVersion latest() throws IOException {
        IcebergVersion version = refresh();
        if (version == null) {
            throw new CommitRefusedException("the table was dropped meanwhile");
        }
        return version;
    }

    Head commit(Action action, boolean idle) throws IOException {
        return commit(action, null, idle, Map.of(), (base, attempt) -> attempt.append(List.of()));
    }

    /**
     * @param idle whether to expire snapshots by age as well as by number
     * @param renamed done before the new definition, which matches columns by name
     */
    synchronized Head commit(
            Action action, @Nullable Edit edit, boolean idle, Map<String, @Nullable String> renamed, Files files)
            throws IOException {
        for (int tries = 0; ; tries++) {
            IcebergVersion base = latest();
            if (!base.head.exists()) {
                throw new CommitRefusedException("the table was dropped meanwhile");
            }
            action.check(base.head);
            if (base.unsupported != null && !(action instanceof Drop)) {
                throw lacks(base.unsupported);
            }
            long now = environment().clock().millis();
            Head next = base.head.after(action, ledger.ifKept(edit), now);
            Attempt attempt = new Attempt(name(), base.metadata, io(), FileNames.prefix(id(), base.head.version()));
            attempt.note(CommitNote.of(action, ledger.ifKept(edit), base, next));
            StoreIO.checked(() -> {
                if (next.exists()) {
                    renamed.forEach(attempt::rename);
                    attempt.define(next.requireDefinition());
                }
                files.applyTo(base, attempt);
                attempt.expire(now, idle);
                return next;
            });
            if (!attempt.expired.isEmpty()) {
                new Archive(ledger).save(base, next);
            }
            if (commit(attempt, base.metadata, next, store(action.loaded(), next, base.state.loads()))) {
                discard(attempt.expired, next);
                return next;
            }
            lostRaces.incrementAndGet();
            environment().backOff(tries, Duration.ofMillis(200));
        }
    }

    /** Returns false if another commit came first. */
    boolean commit(Attempt attempt, @Nullable TableMetadata base, Head next, Map<Long, String> loads)
            throws IOException {
        org.apache.iceberg.Snapshot made = attempt.current().currentSnapshot();
        attempt.set(new IcebergState(LedgerJson.FORMAT, born, made.snapshotId(), made.sequenceNumber(), next, loads)
                .properties());
        boolean won = attempt.commitTo(operations, base);
        lastSeen = won ? next : lastSeen;
        return won;
    }

    private void discard(List<String> expired, Head head) {
        try {
            trash.addRetired(expired, head);
        } catch (IOException e) {
            LOG.debug("{}: left expired files for the sweep", this, e);
        }
    }

    private record SavedLoad(int format, Loaded loaded) {}

    /** A list of loaded files outlives its snapshot, and is too long for a property. */
    private Map<Long, String> store(@Nullable Loaded loaded, Head next, Map<Long, String> loads) throws IOException {
        if (loaded == null) {
            return loads;
        }
        String name = uniqueName() + ".json";
        store().put(ledger.layout().loaded(name), LedgerJson.write(new SavedLoad(LedgerJson.FORMAT, loaded)));
        Map<Long, String> kept = new TreeMap<>(loads);
        kept.keySet().removeIf(version -> version > loaded.earlier());
        kept.put(next.version(), name);
        return kept;
    }

    @Override
    public @Nullable Loaded loaded(long version) throws IOException {
        return loaded(ledger, latest().state, version);
    }

    static @Nullable Loaded loaded(HiveTable ledger, IcebergState state, long version) throws IOException {
        String name = state.loads().get(version);
        if (name == null) {
            return version <= state.born() ? ledger.loaded(version) : null;
        }
        String path = ledger.layout().loaded(name);
        byte[] bytes = ledger.store().read(path);
        return bytes == null
                ? null
                : LedgerJson.read(bytes, SavedLoad.class, path).loaded();
    }

    WeirException lacks(String reason) {
        return new WeirException(describe(reason));
    }

    private String describe(String reason) {
        return "Weir does not support the Iceberg table " + name() + " as it is: " + reason
                + "; change that with another engine";
    }

    @Override
    public Spellings spellings() {
        return Spellings.any(ledger);
    }

    @Override
    public String id() {
        return ledger.lastSeen().table();
    }

    @Override
    public long lostRaces() {
        return lostRaces.get();
    }

    @Override
    public Head lastSeen() {
        return lastSeen;
    }

    @Override
    public Head head() throws IOException {
        return latest().head;
    }

    @Override
    public Snapshot snapshot() throws IOException {
        return snapshot(latest());
    }

    private Snapshot snapshot(IcebergVersion version) throws IOException {
        Snapshot snapshot = version.snapshot();
        if (snapshot.head().exists() && !indexes.containsKey(snapshot)) {
            indexes.put(snapshot, index(version));
        }
        return snapshot;
    }

    IcebergIndex index(IcebergVersion version) throws IOException {
        return new IcebergIndex(version.metadata, version.head.requireDefinition(), version.files(), io(), store());
    }

    @Override
    public IcebergIndex index(Snapshot snapshot) {
        IcebergIndex index = indexes.get(snapshot);
        if (index == null) {
            throw new CommitRefusedException("the table was dropped meanwhile");
        }
        return index;
    }

    /** For the columns as they were last seen. */
    synchronized DataFileWriter writer() throws IOException {
        IcebergVersion version =
                known != null && Objects.equals(known.head.definition(), lastSeen.definition()) ? known : latest();
        return new DataFileWriter(version.metadata, version.head.requireDefinition());
    }

    @Override
    public Timeline timeline() throws IOException {
        IcebergVersion version = latest();
        List<TableMetadata> copies = new ArrayList<>(List.of(version.metadata));
        if (version.head.edited() != null) {
            copies.addAll(new Archive(ledger).read());
        }
        return new IcebergTimeline(ledger, new TableView(this, snapshot(version)), copies, io());
    }

    /** Retired files stay with their snapshots until those expire. */
    @Override
    public long historyBytes() throws IOException {
        IcebergVersion version = latest();
        long inSnapshots = version.metadata.snapshots().stream()
                .filter(snapshot ->
                        snapshot.parentId() != null && version.metadata.snapshot(snapshot.parentId()) != null)
                .mapToLong(snapshot -> IcebergTimeline.count(snapshot, SnapshotSummary.REMOVED_FILE_SIZE_PROP))
                .sum();
        return super.historyBytes() + (Shelf.current(ledger, version.head) == null ? 0 : inSnapshots);
    }

    /** Only of the commits that added files which are still live, each as an append of those. */
    @Override
    public List<Entry> history(long after, long through) throws IOException {
        IcebergVersion version = latest();
        IcebergFiles files = version.files();
        NavigableMap<Long, List<DataFile>> byCommit = new TreeMap<>();
        version.snapshot().files().forEach(file -> {
            long commit = version.state.versionAt(files.raw(file.name()).fileSequenceNumber());
            byCommit.computeIfAbsent(commit, first -> new ArrayList<>()).add(file);
        });
        List<Entry> entries = new ArrayList<>();
        byCommit.subMap(after, false, Math.max(after, through), true)
                .forEach((commit, added) -> entries.add(new Entry(
                        LedgerJson.FORMAT, id(), commit, "", 0, new Append(version.head.layout(), added), null)));
        return entries;
    }

    @Override
    public <T> T access(Snapshot snapshot, DataFile file, Access<T> reader) throws IOException {
        try {
            return reader.at(file.name());
        } catch (FileNotFoundException | NoSuchFileException e) {
            if (snapshot().partition(file.partition()).files().containsKey(file.name())) {
                throw e;
            }
            throw new CommitRefusedException(
                    "another rewrite changed " + PartitionPath.describe(file.partition()) + " meanwhile");
        }
    }

    /** Unlike the interface's, it is refused if another writer comes first. */
    @Override
    public Head define(Function<@Nullable TableDefinition, @Nullable TableDefinition> change) throws IOException {
        Head head = head();
        TableDefinition wanted = change.apply(head.definition());
        return wanted == null || wanted.equals(head.definition())
                ? head
                : commit(new Define(head.definedAt(), wanted), false);
    }

    @Override
    public PendingAppend append(long layout) {
        return new IcebergChange(this, layout, null, null);
    }

    @Override
    public PendingRewrite rewrite(Snapshot base, Rewrite.Operation operation) {
        return new IcebergChange(this, base.head().layout(), base, operation);
    }

    @Override
    public void adopt(List<TableDirectory.Found> files) {
        if (!files.isEmpty()) {
            throw new WeirException(
                    name()
                            + " is an Iceberg table, which takes no files from its directory; attach them as a Hive table, and run weir convert");
        }
    }

    @Override
    public void publish(Head head) throws IOException {
        staging.publish(head);
    }

    @Override
    public void reposition(Reposition reposition) throws IOException {
        commit(reposition, false);
    }

    /** Shuts out every writer. {@link AnyFormatTable} then takes it out of its catalog. */
    @Override
    public void drop(boolean keepFiles, long base, @Nullable Edit edit) throws IOException {
        Head head = head();
        commit(new Drop(keepFiles, base, head.isFed()), edit, false, Map.of(), (version, attempt) -> {
            attempt.set(Map.of(Handovers.KEEP_FILES, Boolean.toString(keepFiles)));
            attempt.append(List.of());
        });
    }

    @Override
    public @Nullable String otherFormat() throws IOException {
        String reason = latest().unreadable();
        return reason == null ? null : describe(reason);
    }

    @Override
    public List<String> letGoOfEarlierStates() throws IOException {
        return new IcebergPurge(this, ledger, trash).letGo();
    }

    @Override
    public void maintain() throws IOException {
        new Maintenance(this, ledger, trash).runIfDue();
    }
}
