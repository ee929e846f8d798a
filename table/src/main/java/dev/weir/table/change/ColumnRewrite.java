package dev.weir.table.change;

import dev.weir.base.Parallel;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.read.UnreadableFileException;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Gives a table other columns, and rewrites every file: not every engine reads an old file as a wider type, some match columns by
 * name, and others by position. It takes in what workers append meanwhile, so a busy table does not make it start again.
 */
final class ColumnRewrite implements AutoCloseable {
    private static final int MAX_ROUNDS = 50;

    final PendingRewrite pending;
    private final WriteContext context;
    private final TableView view;
    private final CrossCheck check = CrossCheck.rows(0);

    ColumnRewrite(WriteContext context, TableView view, TableDefinition next) throws IOException {
        next.validate();
        new UnplacedFiles(context, view).requirePlaced(view.files());
        this.context = context;
        this.view = view;
        this.pending = view.rewrite(Rewrite.Operation.ALTER);
        pending.define(next);
    }

    /**
     * @param read the data columns as the old files name them
     * @param written the same, as the new files do
     */
    Report commit(StructType read, StructType written) throws IOException {
        convert(view, view.files(), pending::openInput, read, written);
        for (int round = 1; ; round++) {
            try {
                context.commit(pending, check);
                int retired = pending.retired().size();
                int made = context.isDryRun() ? retired : pending.added().size();
                return new Report("ALTER TABLE", view.table().name(), 0, 0, 0, made, retired, context.isDryRun());
            } catch (CommitRefusedException refusal) {
                TableView now = TableView.latest(view.table());
                List<DataFile> late = appendedBy(now);
                if (late.isEmpty() || round == MAX_ROUNDS) {
                    throw refusal;
                }
                // Only published files may be retired.
                view.table().publish(now.snapshot().head());
                try {
                    convert(now, late, now::open, read, written);
                } catch (UnreadableFileException e) {
                    // The new type was chosen without their values.
                    throw refusal;
                }
            }
        }
    }

    /** None if anything else has happened to the table. */
    private List<DataFile> appendedBy(TableView now) {
        Set<String> done = pending.retired().stream().map(DataFile::name).collect(Collectors.toSet());
        List<DataFile> late = now.snapshot()
                .files()
                .filter(file -> !done.contains(file.name()))
                .toList();
        boolean onlyAppended =
                now.snapshot().head().definedAt() == view.snapshot().head().definedAt()
                        && now.files().size() == done.size() + late.size()
                        && late.stream().allMatch(file -> file.foreign() == null);
        return onlyAppended ? late : List.of();
    }

    private interface Opener {
        ParquetFile open(DataFile file) throws IOException;
    }

    private void convert(TableView from, List<DataFile> files, Opener opener, StructType read, StructType written)
            throws IOException {
        files.forEach(pending::retire);
        check.expectMore(from.liveRows(files));
        WriteOptions options = context.settings(view.table().name()).write(view.definition());
        Parallel.forEach(context.isDryRun() ? List.of() : files, context.threads(), file -> {
            context.cancellation().check();
            try (ParquetFile input = opener.open(file)) {
                FileConversion.write(input, file, read, written, options, pending, context.budget());
            }
        });
    }

    @Override
    public void close() {
        pending.close();
    }
}
