package dev.weir.table.iceberg;

import dev.weir.base.WeirException;
import dev.weir.table.Commit;
import dev.weir.table.FileIndex;
import dev.weir.table.HiveTable;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Timeline;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Loaded;
import dev.weir.table.ledger.Snapshot;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.relocated.com.google.common.collect.Iterables;
import org.jspecify.annotations.Nullable;

/** The ancestors of a table's current snapshot, in its metadata and its {@link Archive}, and those of the dropped tables before it. */
final class IcebergTimeline implements Timeline {
    /**
     * @param metadata one that has the snapshot
     * @param known the first state from this snapshot on that is on record
     * @param mapping that state's name mapping
     */
    private record Point(
            org.apache.iceberg.Snapshot snapshot,
            TableMetadata metadata,
            IcebergState known,
            @Nullable String mapping) {}

    private final HiveTable ledger;
    private final TableView latest;
    private final FileIO io;
    private final List<Commit> commits = new ArrayList<>();
    private final Map<Long, Point> points = new HashMap<>();
    private final Map<Long, Set<String>> partitions = new HashMap<>();

    /** @param copies newest first, starting with the table's own if it exists */
    IcebergTimeline(HiveTable ledger, TableView latest, List<TableMetadata> copies, FileIO io) {
        this.ledger = ledger;
        this.latest = latest;
        this.io = io;
        Map<Long, List<TableMetadata>> lives = new LinkedHashMap<>();
        copies.forEach(copy -> lives.computeIfAbsent(stateOf(copy).born(), first -> new ArrayList<>())
                .add(copy));
        for (List<TableMetadata> life : lives.values()) {
            boolean follows =
                    commits.isEmpty() || commits.get(commits.size() - 1).effect() == Commit.Effect.BEGINS;
            boolean ended = !stateOf(life.get(0)).head().exists();
            if (follows
                    && (ended || (commits.isEmpty() && latest.snapshot().head().exists()))) {
                walkBack(life);
            }
        }
        Collections.reverse(commits);
        if (!commits.isEmpty() && commits.get(0).isUpkeep()) {
            Commit first = commits.get(0);
            org.apache.iceberg.Snapshot snapshot = Objects.requireNonNull(points.get(first.version())).snapshot;
            long rows = count(snapshot, SnapshotSummary.TOTAL_RECORDS_PROP)
                    - count(snapshot, SnapshotSummary.TOTAL_POS_DELETES_PROP);
            commits.set(
                    0,
                    Commit.earlier(
                            first.version(),
                            first.timeMillis(),
                            rows,
                            count(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP)));
        }
    }

    private static IcebergState stateOf(TableMetadata metadata) {
        return Objects.requireNonNull(IcebergState.of(metadata));
    }

    private void walkBack(List<TableMetadata> life) {
        TableMetadata last = life.get(0);
        IcebergState state = stateOf(last);
        IcebergState known = state;
        String mapping = last.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
        Long id = last.currentSnapshot() == null ? null : last.currentSnapshot().snapshotId();
        for (TableMetadata metadata : life) {
            while (id != null && metadata.snapshot(id) != null) {
                org.apache.iceberg.Snapshot snapshot = metadata.snapshot(id);
                CommitNote note = CommitNote.in(snapshot);
                long next = commits.isEmpty()
                        ? Long.MAX_VALUE
                        : commits.get(commits.size() - 1).version();
                long version =
                        Math.min(next - 1, note == null ? state.versionAt(snapshot.sequenceNumber()) : note.version());
                if (version < 1) {
                    return;
                }
                commits.add(describe(snapshot, note, version));
                points.put(version, new Point(snapshot, metadata, known, mapping));
                if (note != null && note.effect() == Commit.Effect.BEGINS) {
                    return;
                } else if (note != null && note.before() != null) {
                    known = note.before();
                    mapping = note.mapping();
                }
                id = snapshot.parentId();
            }
        }
    }

    static long count(org.apache.iceberg.Snapshot snapshot, String key) {
        return Long.parseLong(snapshot.summary().getOrDefault(key, "0"));
    }

    private static Commit describe(org.apache.iceberg.Snapshot snapshot, @Nullable CommitNote note, long version) {

        boolean ends = note != null && note.effect() == Commit.Effect.ENDS;
        long deletes = ends
                ? -count(snapshot, SnapshotSummary.TOTAL_POS_DELETES_PROP)
                : count(snapshot, SnapshotSummary.ADDED_POS_DELETES_PROP)
                        + count(snapshot, SnapshotSummary.ADDED_EQ_DELETES_PROP)
                        - count(snapshot, SnapshotSummary.REMOVED_POS_DELETES_PROP);
        Commit.Counts counts = new Commit.Counts(
                count(snapshot, SnapshotSummary.ADDED_RECORDS_PROP),
                Math.max(
                        0,
                        deletes
                                + count(
                                        snapshot,
                                        ends
                                                ? SnapshotSummary.TOTAL_RECORDS_PROP
                                                : SnapshotSummary.DELETED_RECORDS_PROP)),
                count(snapshot, SnapshotSummary.ADDED_FILES_PROP),
                count(snapshot, ends ? SnapshotSummary.TOTAL_DATA_FILES_PROP : SnapshotSummary.DELETED_FILES_PROP));
        if (note != null) {
            return new Commit(version, note.timeMillis(), note.kind(), note.effect(), note.edit(), counts);
        }
        Commit.Effect effect =
                DataOperations.APPEND.equals(snapshot.operation()) ? Commit.Effect.APPENDS : Commit.Effect.CHANGES_ROWS;
        return new Commit(version, snapshot.timestampMillis(), Commit.OTHER_ENGINE, effect, null, counts);
    }

    @Override
    public List<Commit> commits() {
        return commits;
    }

    @Override
    public TableView latest() {
        return latest;
    }

    @Override
    public TableView after(Commit commit) throws IOException {
        return read(commit, (point, then) -> view(commit, point, then, new IcebergFiles(then, point.known, io, null)));
    }

    @Override
    public TableView appendedBy(Commit commit) throws IOException {
        return read(
                commit,
                (point, then) -> view(
                        commit,
                        point,
                        then,
                        new IcebergFiles(then, point.known, changesOf(point).addedDataFiles())));
    }

    @Override
    public Set<String> partitions(Commit commit) throws IOException {
        if (!partitions.containsKey(commit.version())) {
            partitions.put(commit.version(), read(commit, (point, then) -> {
                SnapshotChanges changes = changesOf(point);
                Set<String> paths = new HashSet<>();
                for (ContentFile<?> file : Iterables.concat(
                        changes.addedDataFiles(), changes.removedDataFiles(), changes.addedDeleteFiles())) {
                    if (file.specId() == then.defaultSpecId()) {
                        paths.add(PartitionValues.path(then.spec(), file.partition()));
                    } else {
                        // Under another spec, it may be of any of them.
                        latest.snapshot().partitions().forEach(partition -> paths.add(partition.path()));
                    }
                }
                return paths;
            }));
        }
        return Objects.requireNonNull(partitions.get(commit.version()));
    }

    private SnapshotChanges changesOf(Point point) {
        return SnapshotChanges.builderFor(new Attempt(ledger.name(), point.metadata, io, "").table)
                .snapshot(point.snapshot)
                .build();
    }

    private interface Reading<T> {
        T of(Point point, TableMetadata then) throws IOException;
    }

    private <T> T read(Commit commit, Reading<T> reading) throws IOException {
        Point point = Objects.requireNonNull(points.get(commit.version()));
        TableMetadata.Builder then = TableMetadata.buildFrom(point.metadata)
                .setBranchSnapshot(point.snapshot.snapshotId(), SnapshotRef.MAIN_BRANCH);
        if (point.snapshot.schemaId() != null && point.snapshot.schemaId() != point.metadata.currentSchemaId()) {
            then.setCurrentSchema(point.snapshot.schemaId()).setDefaultSortOrder(SortOrder.unsorted());
        }
        if (point.mapping != null) {
            then.setProperties(Map.of(TableProperties.DEFAULT_NAME_MAPPING, point.mapping));
        }
        try {
            return StoreIO.checked(() -> reading.of(point, then.build()));
        } catch (FileNotFoundException | NoSuchFileException e) {
            throw new WeirException("another engine has expired " + commit + " of " + ledger, e);
        }
    }

    private TableView view(Commit commit, Point point, TableMetadata then, IcebergFiles files) {
        if (files.unreadable() != null) {
            throw new WeirException("Weir cannot read " + commit + " of " + ledger + ": " + files.unreadable());
        }
        Head known = point.known.head();
        TableDefinition definition = IcebergSchemas.definition(then, known.requireDefinition());
        Head head = known.asOf(commit.version(), commit.timeMillis(), definition);
        FileIndex index =
                new IcebergIndex(then, definition, files, io, latest.table().store());
        return new TableView(
                latest.table(), Snapshot.of(head, files.partitions()), new Kept(index, point.known, ledger));
    }

    /** The files stay where they were written. */
    private record Kept(FileIndex index, IcebergState state, HiveTable ledger) implements TableView.Earlier {
        @Override
        public <T> T access(DataFile file, Table.Access<T> reader) throws IOException {
            return reader.at(file.name());
        }

        @Override
        public @Nullable Loaded loaded(long version) throws IOException {
            return IcebergTable.loaded(ledger, state, version);
        }
    }
}
