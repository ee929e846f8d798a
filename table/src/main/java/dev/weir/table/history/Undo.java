package dev.weir.table.history;

import dev.weir.base.Parallel;
import dev.weir.base.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.Commit;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Shelf;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.change.Drops;
import dev.weir.table.change.FileConversion;
import dev.weir.table.change.LoadedFiles;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.Columns;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Loaded;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.partition.PartitionPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Takes back a table's last edit with a rewrite. The partitions that the edit touched get the files that they had before
 * it, and those that were appended since, whatever compaction has made of either. A file never comes back under its old
 * name, since a process that has not seen the undo may be about to delete that.
 */
public final class Undo {
    /** @param counts the rows and files that left the table and came into it */
    public record Result(Commit edit, Commit.Counts counts) {}

    private final WriteContext context;
    private final Past past;
    private final Commit edit;
    private final TableView now;

    /** Null if the edit made the table. */
    private final @Nullable TableView before;

    private Undo(WriteContext context, Past past) throws IOException {
        this.context = context;
        this.past = past;
        this.edit = past.nextToUndo();
        this.now = past.timeline().latest();
        Commit previous = past.before(edit);
        this.before = previous == null ? null : past.timeline().after(previous);
    }

    /** Commits, unless it is a dry run, and shows nobody. */
    public static Result run(WriteContext context, TableName name) throws IOException {
        Table table = context.warehouse().table(name);
        List<Result> result = new ArrayList<>();
        context.attempt(attempt -> {
            if (!context.isDryRun() && table.head().exists()) {
                context.readers().adopt(table);
            }
            Undo undo = new Undo(attempt, Past.of(table));
            Table changes =
                    table.lastSeen().exists() ? null : context.warehouse().changesOf(name);
            result.add(changes == null ? undo.takeBack(true) : undo.takeBackWith(changes));
            return null;
        });
        if (!context.isDryRun()) {
            new Drops(context).warnIfSuspended(name);
        }
        return result.get(0);
    }

    /**
     * The drop of a keyed table. Its change table comes back first, and stays suspended until the keyed table has, or a merge
     * would make that anew from the pending changes alone.
     */
    private Result takeBackWith(Table changes) throws IOException {
        if (before == null || !before.definition().properties().containsKey(ChangeTable.MERGED_THROUGH)) {
            return takeBack(true);
        }
        if (!changes.head().suspended()) {
            throw past.cannotUndo(edit, "weir resume has begun to land its topic anew");
        }
        Undo ofChanges = changes.head().exists() ? null : new Undo(context, Past.of(changes));
        if (ofChanges != null) {
            ofChanges.takeBack(false);
        }
        Result result = takeBack(true);
        if (ofChanges != null
                && !context.isDryRun()
                && !Objects.requireNonNull(ofChanges.before).snapshot().head().suspended()) {
            Head head = changes.head();
            changes.reposition(Reposition.to(head.sources().values(), false, head));
        }
        return result;
    }

    /** @param resumes whether to end a suspension of ingest that a drop began */
    private Result takeBack(boolean resumes) throws IOException {
        try (PendingRewrite rewrite = now.rewrite(Rewrite.Operation.UNDO)) {
            rewrite.asEdit(Edit.UNDO);
            Commit.Counts counts;
            try {
                counts = fill(rewrite);
                if (resumes) {
                    resumeIngest(rewrite);
                }
            } catch (CommitRefusedException e) {
                throw e;
            } catch (WeirException e) {
                throw past.cannotUndo(edit, String.valueOf(e.getMessage()));
            }
            context.cancellation().check();
            if (!context.isDryRun()) {
                Set<Long> letters = edit.effect() == Commit.Effect.ENDS ? restoreDeadLetters(rewrite) : Set.of();
                rewrite.commit();
                Shelf.returnLetters(now.table(), letters);
            }
            return new Result(edit, counts);
        }
    }

    /** Returns their versions. */
    private Set<Long> restoreDeadLetters(PendingRewrite rewrite) throws IOException {
        Table table = now.table();
        // A drop that was killed may not have shelved them yet.
        table.publish(now.snapshot().head());
        table.deleteSpentDeadLetters(now.snapshot().head());
        Map<Long, Long> dropped =
                Objects.requireNonNull(before).snapshot().head().deadLetters();
        Map<Long, Long> counts = new TreeMap<>(dropped);
        if (counts.keySet().retainAll(Shelf.letters(table, dropped.keySet()).keySet())) {
            LoggerFactory.getLogger(Undo.class).warn("{}: some files of its dead letters are gone", table);
        }
        rewrite.restoreDeadLetters(counts);
        return counts.keySet();
    }

    private Commit.Counts fill(PendingRewrite rewrite) throws IOException {
        Head head = now.snapshot().head();
        TableDefinition definition = definition();
        boolean reshapes = head.exists() && !definition.onlyAppendsTo(now.definition());
        Set<String> partitions = partitions(reshapes);
        requirePlaced(definition);
        List<KeptFile> wanted = wanted(partitions);

        Set<String> staying = new HashSet<>();
        List<KeptFile> released = new ArrayList<>();
        List<KeptFile> carried = new ArrayList<>();
        for (KeptFile kept : wanted) {
            if (head.exists() && kept.isLiveIn(now) && (!reshapes || kept.suits(definition))) {
                staying.add(kept.file().name());
            } else {
                (isReleased(kept.file()) ? released : carried).add(kept);
            }
        }
        Set<String> filled =
                wanted.stream().map(kept -> kept.file().partition()).collect(Collectors.toSet());
        for (String path : partitions) {
            if (filled.contains(path)) {
                now.snapshot().partition(path).files().values().stream()
                        .filter(file -> !staying.contains(file.name()))
                        .forEach(rewrite::retire);
            } else if (before == null || before.snapshot().partition(path).dropped()) {
                rewrite.drop(path);
            } else {
                rewrite.empty(path);
            }
        }
        long releasedRows = 0;
        for (KeptFile kept : released) {
            kept.view().openFooter(kept.file()).close();
            rewrite.reinstate(kept.file());
            releasedRows += kept.rows();
        }
        long carriedRows = carry(carried, definition, reshapes, rewrite);
        if (!definition.equals(head.definition())) {
            rewrite.define(definition);
        }
        restoreLoads(rewrite);
        rewrite.expect(CrossCheck.rows(carriedRows));
        return new Commit.Counts(
                carriedRows + releasedRows,
                now.liveRows(rewrite.retired()),
                carried.size() + released.size(),
                rewrite.retired().size());
    }

    private TableDefinition definition() throws IOException {
        if (before == null) {
            return now.definition();
        }
        if (edit.effect() == Commit.Effect.ENDS) {
            context.warehouse().requireNoOverlap(now.table().location());
            return before.definition();
        }
        TableDefinition after = past.timeline().after(edit).definition();
        if (after.properties().containsKey(ChangeTable.MERGED_THROUGH)
                && !after.columns().equals(before.definition().columns())) {
            throw new WeirException("the table is keyed, and its next merge would change the columns again");
        }
        return Reversal.of(before.definition(), after, now.definition(), column -> {
            for (KeptFile kept : appended(path -> true)) {
                Field own = Reversal.counterpart(kept.view().definition().dataColumns(), column);
                if (own != null && kept.hasValues(own)) {
                    return true;
                }
            }
            return false;
        });
    }

    /** Files of an earlier partition spec hold rows of any partition, so they must be just as they were. */
    private void requirePlaced(TableDefinition definition) throws IOException {
        if (before == null) {
            return;
        }
        String unplaced = PartitionPath.unplaced(definition.partitionColumns().names());
        boolean moved = !before.definition().partitionBy().equals(definition.partitionBy());
        for (KeptFile kept :
                definition.isIceberg() && !unplaced.isEmpty() ? wanted(Set.of(unplaced)) : List.<KeptFile>of()) {
            moved |= !kept.isLiveIn(now);
        }
        if (moved) {
            throw new WeirException(
                    "it had files under another partition spec, which have been moved or retired since");
        }
    }

    /** @param reshapes whether the columns change, so that any file written since the edit may have to */
    private Set<String> partitions(boolean reshapes) throws IOException {
        Set<String> partitions = new TreeSet<>();
        if (edit.effect() == Commit.Effect.ENDS) {
            Objects.requireNonNull(before)
                    .snapshot()
                    .partitions()
                    .forEach(partition -> partitions.add(partition.path()));
            return partitions;
        }
        partitions.addAll(past.timeline().partitions(edit));
        for (Commit later : reshapes ? past.since(edit) : List.<Commit>of()) {
            partitions.addAll(past.timeline().partitions(later));
        }
        return partitions;
    }

    private List<KeptFile> wanted(Set<String> partitions) throws IOException {
        List<KeptFile> appended = appended(partitions::contains);
        // A file that a drop left to its owner may have been adopted again, under a new name.
        Set<String> adopted = appended.stream()
                .map(KeptFile::file)
                .filter(file -> file.foreign() != null && edit.edit() == Edit.DROP_PARTITION)
                .map(file -> file.partition() + "/" + file.firstName())
                .collect(Collectors.toSet());
        List<KeptFile> wanted = new ArrayList<>();
        if (before != null) {
            boolean released = before.definition().isAttached();
            for (String path : partitions) {
                for (DataFile file : before.snapshot().partition(path).files().values()) {
                    if (!released || !adopted.contains(path + "/" + file.firstName())) {
                        wanted.add(new KeptFile(before, file));
                    }
                }
            }
        }
        wanted.addAll(appended);
        return wanted;
    }

    /** The later edits have all been undone, so what they added does not count. */
    private List<KeptFile> appended(Predicate<String> partitions) throws IOException {
        List<KeptFile> files = new ArrayList<>();
        for (Commit later : past.since(edit)) {
            if (later.effect() == Commit.Effect.APPENDS
                    && later.edit() == null
                    && later.counts().filesAdded() > 0) {
                TableView added = past.timeline().appendedBy(later);
                added.files().stream()
                        .filter(file -> partitions.test(file.partition()))
                        .forEach(file -> files.add(new KeptFile(added, file)));
            }
        }
        return files;
    }

    private boolean isReleased(DataFile file) {
        return now.snapshot().partition(file.partition()).released().contains(file);
    }

    /** Returns their rows. A dry run only looks whether they are there, and would fit. */
    private long carry(List<KeptFile> files, TableDefinition definition, boolean reshapes, PendingRewrite rewrite)
            throws IOException {
        StructType columns = definition.dataColumns();
        StructType written = reshapes ? announce(columns, rewrite) : columns;
        WriteOptions options = context.settings(now.table().name()).write(definition);
        Parallel.forEach(files, context.threads(), kept -> {
            context.cancellation().check();
            // An Iceberg file's ids, deletes and bounds are those of its own time.
            boolean asItIs = kept.suits(definition) && !definition.isIceberg();
            StructType read = asItIs ? columns : kept.columnsFor(columns);
            if (context.isDryRun()) {
                kept.view().openFooter(kept.file()).close();
            } else if (asItIs) {
                rewrite.copy(kept.view(), kept.file());
            } else {
                try (ParquetFile input = kept.view().open(kept.file())) {
                    FileConversion.write(input, kept.file(), read, written, options, rewrite, context.budget());
                }
            }
        });
        long rows = 0;
        for (KeptFile kept : files) {
            rows += kept.rows();
        }
        return rows;
    }

    /** Tells the rewrite which columns are renamed or go, and returns the names under which its files must hold them. */
    private StructType announce(StructType columns, PendingRewrite rewrite) {
        List<Field> written = new ArrayList<>(columns.fields());
        List<Field> going = new ArrayList<>(now.definition().dataColumns().fields());
        for (int i = 0; i < written.size(); i++) {
            Field column = columns.field(i);
            Field current = Reversal.counterpart(now.definition().dataColumns(), column);
            if (current != null
                    && Columns.onlyAppends(current.type(), column.type())
                    && going.remove(current)
                    && !current.name().equals(column.name())) {
                written.set(
                        i,
                        new Field(
                                Objects.requireNonNull(rewrite.rename(current.name(), column.name())), column.type()));
            }
        }
        going.forEach(column -> rewrite.rename(column.name(), null));
        return new StructType(written);
    }

    private void restoreLoads(PendingRewrite rewrite) throws IOException {
        Head head = now.snapshot().head();
        if (before == null) {
            rewrite.record(new Loaded(head.loadedAt(), 0, List.of()));
            return;
        }
        Head then = before.snapshot().head();
        if (head.exists() ? then.loadedAt() != head.loadedAt() : then.loadedAt() != 0) {
            rewrite.record(new LoadedFiles(before).inPlaceOf(head));
        }
    }

    /** The offsets stay as they are. */
    private void resumeIngest(PendingRewrite rewrite) {
        Head head = now.snapshot().head();
        if (before != null
                && !head.exists()
                && head.suspended()
                && !before.snapshot().head().suspended()) {
            rewrite.resumeFrom(List.copyOf(head.sources().values()));
        }
    }
}
