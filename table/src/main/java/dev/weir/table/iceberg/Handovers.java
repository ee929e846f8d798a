package dev.weir.table.iceberg;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Parallel;
import dev.weir.base.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.read.UnreadableFileException;
import dev.weir.columnar.type.FieldIds;
import dev.weir.columnar.type.StructType;
import dev.weir.table.HiveTable;
import dev.weir.table.TableView;
import dev.weir.table.Timeline;
import dev.weir.table.adopt.OtherFormats;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.iceberg.IcebergCatalog.Start;
import dev.weir.table.ledger.Action;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Define;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Handover;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.store.Locations;
import dev.weir.table.store.Stores;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * How a name passes from its ledger to an Iceberg table and back. Each way starts with a commit that shuts out the
 * writers of the one, and whoever sees that commit takes the remaining steps, so a crash at any of them loses nothing.
 */
record Handovers(HiveTable ledger, Stores stores, Supplier<@Nullable IcebergCatalog> catalogs) {
    /** The property of a dropped table that says whose its files are. */
    static final String KEEP_FILES = "weir.keep-files";

    private static final Map<String, String> NEW_TABLE = Map.of(
            TableProperties.FORMAT_VERSION, "2",
            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "50",
            TableProperties.MAX_SNAPSHOT_AGE_MS, Long.toString(Trash.GRACE.toMillis()),
            Attempt.MAX_SNAPSHOTS, "100");

    /** The table that the ledger has been handed over to. */
    IcebergTable open(Head handedOver) throws IOException {
        Handover entry = (Handover) lastDefining(handedOver);
        return open(entry.born(), entry.cataloged());
    }

    private IcebergTable open(long born, boolean cataloged) {
        return new IcebergTable(ledger, operations(cataloged), born, stores);
    }

    private TableOperations operations(boolean cataloged) {
        FileIO io = new StoreIO(stores);
        return cataloged
                ? catalog().operations(ledger.name(), io)
                : new DirectoryOperations(ledger.store(), ledger.location(), io, ledger.environment());
    }

    private IcebergCatalog catalog() {
        IcebergCatalog catalog = catalogs.get();
        if (catalog == null) {
            throw new WeirException(
                    ledger + " is an Iceberg table in a catalog, but this config names none; set metastore.uri");
        }
        return catalog;
    }

    /** Makes the table that a frozen ledger describes, with its files and offsets, unless it has been made. */
    void toIceberg(Snapshot frozen) throws IOException {
        Head head = frozen.head();
        boolean cataloged = catalogs.get() != null;
        IcebergTable table = open(head.version(), cataloged);
        TableMetadata found = StoreIO.checked(table.operations()::refresh);
        IcebergState state = IcebergState.of(found);
        if (state != null && state.head().table().equals(head.table()) && state.born() >= head.version()) {
            ledger.ledger().commit(Handover.to(head.version(), cataloged));
            deleteSideFiles(frozen);
        } else if (found == null) {
            try {
                Schema schema = IcebergSchemas.schema(head.requireDefinition().columns(), null);
                PartitionSpec spec = IcebergSchemas.spec(head.requireDefinition(), schema);
                String uri = ledger.store().uri(ledger.location());
                TableMetadata proposed = TableMetadata.newTableMetadata(schema, spec, uri, NEW_TABLE);
                Start start = startOf(frozen);
                begin(
                        table,
                        frozen,
                        null,
                        cataloged
                                ? StoreIO.checked(() -> catalog().prepare(table.operations(), proposed, start))
                                : proposed);
            } catch (UnreadableFileException e) {
                throw undo(head, "Weir " + e.getMessage());
            } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
                throw undo(head, "Iceberg does not take its partitions: " + e.getMessage());
            }
        } else if (state != null && !state.head().exists() && !keepsFiles(found)) {
            remove(table, found);
        } else if (head.requireDefinition().isAttached()
                && frozen.partitions().isEmpty()
                && (isPlacedByCatalog() || Locations.same(found.location(), ledger.location()))) {
            begin(table, frozen, found, found);
        } else {
            throw undo(head, "there is an Iceberg table of that name already, at " + found.location());
        }
    }

    private Start startOf(Snapshot frozen) throws IOException {
        if (frozen.files().findAny().isEmpty()) {
            return Start.EMPTY;
        }
        return lastDefining(frozen.head()) instanceof Define ? Start.FILES_IN_PLACE : Start.NEW_FILES;
    }

    private boolean isPlacedByCatalog() {
        IcebergCatalog catalog = catalogs.get();
        return catalog != null && catalog.placesTables();
    }

    private Action lastDefining(Head head) throws IOException {
        return requireNonNull(ledger.ledger().landmark(head.definedAt()));
    }

    private WeirException undo(Head frozen, String reason) throws IOException {
        ledger.ledger().commit(Handover.undo(frozen));
        return new WeirException(ledger + " was left a Hive table, since " + reason);
    }

    private void begin(IcebergTable table, Snapshot frozen, @Nullable TableMetadata base, TableMetadata start)
            throws IOException {
        Head head = frozen.head();
        ledger.publish(head);
        table.locate(start);
        List<DataFile> files = frozen.files().toList();
        List<Integer> indexes = IntStream.range(0, files.size()).boxed().toList();
        String[] paths = new String[files.size()];
        Parallel.forEach(
                indexes,
                Stores.isLocal(ledger.location()) ? 1 : 8,
                i -> paths[i] = ledger.access(frozen, files.get(i), path -> settle(table, path, files.get(i))));
        Metrics[] metrics = new Metrics[paths.length];
        FieldIds ids = ColumnIds.of(start, start.schema().asStruct(), name -> true);
        Parallel.forEach(indexes, 8, i -> {
            try (ParquetFile file = ParquetFile.openFooter(table.store().open(paths[i]), paths[i])
                    .resolve(ids)) {
                if (file.isRenamed()) {
                    throw file.unreadable(
                            "it has field ids, by which Iceberg would take its columns for others; rewrite it with INSERT OVERWRITE");
                }
                metrics[i] = FileMetrics.of(file.footer(), ids, start.schema());
            }
        });
        // A Hive table has other buckets.
        boolean converted = startOf(frozen) == Start.FILES_IN_PLACE;
        Attempt attempt = new Attempt(ledger.name(), start, table.io(), FileNames.prefix(head.table(), head.version()));
        // Versions go on from those of a dropped table whose history is kept.
        long previous = Math.max(head.version(), new Archive(ledger).lastVersion());
        attempt.note(CommitNote.ofFirst(
                head, previous + 1, !files.isEmpty() && ledger.ledger().landmark(head.definedAt()) instanceof Define));
        StoreIO.checked(() -> {
            attempt.define(head.requireDefinition());
            PartitionSpec spec =
                    converted ? attempt.specWithout(head.requireDefinition().buckets()) : start.spec();
            attempt.append(indexes.stream()
                    .map(i -> IcebergFiles.describe(
                            attempt.table, spec, files.get(i), table.store().uri(paths[i]), metrics[i]))
                    .toList());
            return head;
        });
        Append published = new Append(head.layout(), List.of())
                .withPublished(List.copyOf(head.unpublished().keySet()));
        table.commit(
                attempt,
                base,
                head.asOf(previous, head.timeMillis(), head.requireDefinition())
                        .after(published, null, head.timeMillis()),
                Map.of());
    }

    /** A file in its home stays there. One that the commit which made the table wrote is still in a side directory. */
    private String settle(IcebergTable table, String path, DataFile file) throws IOException {
        if (path.startsWith(table.location() + "/")) {
            return path;
        }
        String target = table.dataDirectory() + "/" + file.name();
        if (!table.store().copy(path, target)) {
            throw new FileNotFoundException(path);
        }
        return target;
    }

    private void deleteSideFiles(Snapshot frozen) throws IOException {
        for (DataFile file : frozen.files().toList()) {
            if (file.generation() != null && file.foreign() == null) {
                String directory = ledger.layout().side(file.generation(), file.partition());
                ledger.deleteSideFile(file.generation(), directory + "/" + file.name());
            }
        }
    }

    /** Null if the last Iceberg table of the name left no history. */
    @Nullable
    Timeline timelineOfDropped() throws IOException {
        Timeline timeline =
                new IcebergTimeline(ledger, TableView.latest(ledger), new Archive(ledger).read(), new StoreIO(stores));
        return timeline.commits().isEmpty() ? null : timeline;
    }

    /** @param dropped null if another engine dropped it, and its offsets with it */
    void toLedger(IcebergTable table, @Nullable IcebergVersion dropped) throws IOException {
        boolean keepFiles = dropped == null || keepsFiles(dropped.metadata);
        Edit.Last last = dropped == null ? null : dropped.head.edited();
        // A catalog that keeps the table elsewhere takes its files with it.
        boolean kept = dropped != null
                && last != null
                && last.version() == dropped.head.definedAt()
                && table.location().equals(ledger.location());
        if (dropped != null && kept) {
            new Archive(ledger).save(dropped, dropped.head);
        }
        if (dropped != null) {
            table.publish(dropped.head);
            table.deleteSpentDeadLetters(dropped.head);
        }
        ledger.ledger()
                .commit(
                        Handover.back(table.born(), keepFiles, dropped == null ? null : dropped.head),
                        kept ? Edit.DROP_TABLE : null);
        if (dropped != null && !(keepFiles && table.operations() instanceof DirectoryOperations)) {
            remove(table, dropped.metadata);
        }
    }

    private void remove(IcebergTable table, TableMetadata last) throws IOException {
        if (isPlacedByCatalog() && !Locations.same(last.location(), ledger.location())) {
            // The keys to its files end with it.
            new Trash(ledger, stores).forget();
            catalog().drop(ledger.name(), last, !keepsFiles(last));
            return;
        }
        Set<String> reachable = keepsFiles(last) ? Set.of() : Maintenance.reachable(last, table.io());
        List<String> files = new ArrayList<>();
        if (table.operations() instanceof DirectoryOperations directory) {
            try {
                files.addAll(directory.drop(last));
            } catch (CommitFailedException anotherDidIt) {
                return;
            } catch (CommitStateUnknownException e) {
                throw new IOException(e.getCause());
            }
        } else {
            catalog().drop(ledger.name(), last, false);
            if (!keepsFiles(last)) {
                last.previousFiles().forEach(earlier -> files.add(earlier.file()));
                files.add(last.metadataFileLocation());
            }
        }
        Trash trash = new Trash(ledger, stores);
        trash.addRetired(reachable, ledger.lastSeen());
        trash.add(files);
    }

    private static boolean keepsFiles(TableMetadata dropped) {
        return dropped.propertyAsBoolean(KEEP_FILES, true)
                || !dropped.propertyAsBoolean(TableProperties.GC_ENABLED, true);
    }

    @Nullable
    Unattached find() throws IOException {
        if (catalogs.get() == null && !OtherFormats.isIceberg(ledger.store(), ledger.location())) {
            return null;
        }
        TableMetadata found = StoreIO.checked(operations(catalogs.get() != null)::refresh);
        if (found == null) {
            return null;
        }
        try {
            IcebergVersion.requireFormatTwo(found);
            TableDefinition known = new TableDefinition(StructType.EMPTY, List.of())
                    .asIceberg()
                    .withProperty(TableDefinition.ATTACHED, "true");
            return new Unattached(
                    Stores.normalize(found.location()), IcebergSchemas.definition(found, known), isPlacedByCatalog());
        } catch (WeirException e) {
            throw open(0, false).lacks(String.valueOf(e.getMessage()));
        }
    }
}
