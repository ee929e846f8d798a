package dev.weir.table.iceberg;

import static java.util.Objects.requireNonNull;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.SealedFile;
import dev.weir.table.Draft;
import dev.weir.table.PendingAppend;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Action;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.CommitUnknownException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An append or a rewrite of an Iceberg table. Its files are written where they stay, since no reader lists a directory. */
final class IcebergChange extends Draft implements PendingAppend, PendingRewrite {
    private static final Logger LOG = LoggerFactory.getLogger(IcebergChange.class);

    private final IcebergTable table;
    private final long layout;
    private final Rewrite.@Nullable Operation operation;
    /** The columns and partitions that its files have. */
    private final @Nullable TableDefinition writtenUnder;

    private final List<String> written = new ArrayList<>();
    private final Map<String, Metrics> metrics = new ConcurrentHashMap<>();
    private final Map<DataFile, DeleteFile> marked = new LinkedHashMap<>();
    private final Map<String, @Nullable String> renamed = new HashMap<>();
    private @Nullable TableMetadata foreseen;

    /** @param base null, as is the operation, for an append */
    IcebergChange(IcebergTable table, long layout, @Nullable Snapshot base, Rewrite.@Nullable Operation operation) {
        super(base == null ? null : new TableView(table, base));
        this.table = table;
        this.layout = layout;
        this.operation = operation;
        this.writtenUnder = (base == null ? table.lastSeen() : base.head()).definition();
    }

    @Override
    public DataFile add(String partition, SealedFile file, @Nullable String sortedBy) throws IOException {
        String path = reserve(table.dataDirectory() + "/" + table.uniqueName() + FileNames.PARQUET);
        DataFileWriter.Stored stored = writer().write(file, partition, table.store(), path, replacesColumnOf(file));
        metrics.put(path, stored.metrics());
        return add(new DataFile(partition, path, stored.bytes(), file.rows(), null, sortedBy, null));
    }

    /** The file's earlier deletes go into the same delete file, so that it never has more than one of Weir's. */
    @Override
    public void deleteRows(DataFile file, BitSet rows, MemoryBudget budget) throws IOException {
        IcebergIndex index = table.index(base().snapshot());
        BitSet all = (BitSet) rows.clone();
        all.or(index.deletedRows(file));
        String path = reserve(table.dataDirectory() + "/" + table.uniqueName() + "-deletes" + FileNames.PARQUET);
        DeleteFile deletes = PositionDeletes.write(index.raw(file), index.spec(), all, table.store(), path, budget);
        synchronized (this) {
            marked.put(file, deletes);
            partitions.add(file.partition());
        }
    }

    @Override
    public void copy(TableView from, DataFile file) {
        throw new UnsupportedOperationException("only a table that is being made takes another's files");
    }

    /** Iceberg cannot make an integer a double, or change a decimal's scale, so a new column takes such a one's name. */
    @Override
    public synchronized void define(TableDefinition next) {
        super.define(next);
        base().definition().columns().names().stream()
                .filter(name -> isReplaced(name, name))
                .forEach(name -> renamed.put(name, null));
    }

    private boolean isReplaced(String column, String by) {
        Field old = base().definition().columns().find(column);
        Field next = define == null ? null : define.definition().columns().find(by);
        return old != null && next != null && !IcebergSchemas.promotes(old.type(), next.type());
    }

    /** Where columns only go and come, the files get the ids that the commit will give. */
    private synchronized DataFileWriter writer() throws IOException {
        if (define == null || renamed.isEmpty() || !renamed.values().stream().allMatch(Objects::isNull)) {
            return table.writer();
        }
        if (foreseen == null) {
            Attempt trial = new Attempt(table.name(), table.latest().metadata, table.io(), "");
            renamed.forEach(trial::rename);
            trial.define(define.definition());
            foreseen = trial.current();
        }
        return new DataFileWriter(foreseen, define.definition());
    }

    private synchronized boolean replacesColumnOf(SealedFile file) {
        return foreseen == null
                && renamed.entrySet().stream()
                        .anyMatch(column ->
                                column.getValue() == null && file.columns().has(column.getKey()));
    }

    private synchronized String reserve(String path) {
        written.add(path);
        return path;
    }

    @Override
    public synchronized void setAside(List<byte[]> lines) throws IOException {
        if (!lines.isEmpty()) {
            String name = table.uniqueName() + ".jsonl";
            reserve(table.ledger.layout().staged(name));
            deadLetters = table.staging.stageDeadLetters(name, lines);
        }
    }

    /** A column gets its id from the name that it has while the files are written. */
    @Override
    public synchronized @Nullable String rename(String column, @Nullable String to) {
        boolean goes = to == null || isReplaced(column, to);
        renamed.put(column, goes ? null : to);
        return goes ? to : column;
    }

    /** Iceberg has no partitions but those of its files, and a file stays for as long as a snapshot has it. */
    @Override
    public synchronized void release(String partition) {
        empty(partition);
    }

    @Override
    public synchronized Head commit() throws IOException {
        if (operation != null && changesNothing()) {
            return base().snapshot().head();
        }
        Action action = operation == null ? append() : rewrite(operation);
        mayHaveCommitted = true;
        try {
            return table.commit(action, edit, false, renamed, (version, attempt) -> applyTo(version, attempt, action));
        } catch (IOException | WeirException e) {
            mayHaveCommitted = e instanceof CommitUnknownException;
            throw e;
        }
    }

    /** Its files need no publishing, so the head is not told of them. */
    private Append append() {
        return table.staging.withPublished(asAppend(layout, List.of()), table.lastSeen());
    }

    private Rewrite rewrite(Rewrite.Operation kind) throws IOException {
        for (DataFile file : added()) {
            check.addOutput(
                    table.store(), file.name(), file.rows(), base().index().fieldIds());
        }
        check.verify();
        return asRewrite(kind, table.uniqueName());
    }

    private void applyTo(IcebergVersion version, Attempt attempt, Action action) throws IOException {
        if (writtenUnder == null
                || !version.head.requireDefinition().onlyAppendsTo(writtenUnder)
                || (foreseen != null
                        && !foreseen.schema().sameSchema(attempt.current().schema()))) {
            throw new CommitRefusedException("another engine changed the table's columns or partitions meanwhile");
        }
        for (Metrics file : metrics.values()) {
            String required = IcebergSchemas.requiredColumn(version.metadata.schema(), file);
            if (required != null) {
                throw new WeirException(
                        "column " + required + " of " + table + " is required, and these rows have a null there,"
                                + " or may have within an array, map or struct; fill it, or make it optional with another engine");
            }
        }
        Stream.concat(
                        added().stream().map(DataFile::name),
                        marked.values().stream().map(DeleteFile::location))
                .forEach(path -> version.head.checkNotFenced(FileNames.seenBy(IcebergFiles.baseName(path))));
        List<org.apache.iceberg.DataFile> gone = new ArrayList<>();
        List<DeleteFile> spent = new ArrayList<>();
        if (action instanceof Rewrite rewrite) {
            rewrite.check(version.snapshot());
            IcebergIndex then = table.index(base().snapshot());
            IcebergIndex now = table.index(version);
            for (DataFile file :
                    Stream.concat(retired().stream(), marked.keySet().stream()).toList()) {
                if (!version.files().has(file.name())
                        || !paths(now.deleteFiles(file))
                                .equals(then.has(file) ? paths(then.deleteFiles(file)) : Set.of())) {
                    throw new CommitRefusedException("another commit deleted or moved rows meanwhile");
                }
                spent.addAll(now.ownDeleteFiles(file));
            }
            retired().forEach(file -> gone.add(now.raw(file)));
        }
        List<org.apache.iceberg.DataFile> made = new ArrayList<>();
        for (DataFile file : added()) {
            String uri = table.store().uri(file.name());
            made.add(IcebergFiles.describe(
                    attempt.table, attempt.table.spec(), file, uri, requireNonNull(metrics.get(file.name()))));
        }
        attempt.change(operation, made, gone, List.copyOf(marked.values()), spent);
    }

    private static Set<String> paths(List<DeleteFile> files) {
        return files.stream().map(DeleteFile::location).collect(Collectors.toSet());
    }

    @Override
    public synchronized void close() {
        try {
            for (String path : mayHaveCommitted ? List.<String>of() : written) {
                table.store().delete(path);
            }
        } catch (IOException e) {
            LOG.debug("left files of {} for the sweep", table, e);
        }
    }
}
