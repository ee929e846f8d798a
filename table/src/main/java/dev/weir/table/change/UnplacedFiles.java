package dev.weir.table.change;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Parallel;
import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.FieldIds;
import dev.weir.columnar.type.StructType;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.partition.Partitioner;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Files that were written under other partitions than their table now has. They are read row by row to find their partitions, and
 * are moved there before anything else rewrites them.
 */
public record UnplacedFiles(WriteContext context, TableView view) {
    private static final int FILES_PER_COMMIT = 64;

    /** @throws CommitRefusedException once it has placed any of these files, so that the statement starts again */
    public void requirePlaced(List<DataFile> files) throws IOException {
        if (place(files)) {
            throw new CommitRefusedException("files were first moved out of an earlier partition spec");
        }
    }

    /** Returns whether it changed the table. */
    public boolean place(List<DataFile> files) throws IOException {
        List<DataFile> unplaced = context.isDryRun()
                ? List.of()
                : files.stream()
                        .filter(file -> view.index().unplaced(file) != null)
                        .toList();
        for (int from = 0; from < unplaced.size(); from += FILES_PER_COMMIT) {
            rewrite(unplaced.subList(from, Math.min(unplaced.size(), from + FILES_PER_COMMIT)));
        }
        return !unplaced.isEmpty();
    }

    private void rewrite(List<DataFile> files) throws IOException {
        view.table().requirePlain();
        try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.COMPACT);
                RowRouter router = new RowRouter(context, view, view.definition(), rewrite)) {
            for (DataFile file : files) {
                rewrite.retire(file);
                try (ParquetFile input = open(view, file).without(view.index().deletedRows(file))) {
                    input.requireRewritableAs(view.definition().columns());
                    read(view, file, input, router.columns(), router::add);
                }
            }
            router.finish();
            context.commit(rewrite, CrossCheck.rows(view.liveRows(files)));
        }
    }

    /** With its deleted rows. */
    public static ParquetFile open(TableView view, DataFile file) throws IOException {
        FieldIds ids = requireNonNull(view.index().unplaced(file)).ids();
        return view.access(
                file,
                path -> ParquetFile.open(view.table().store().open(path), path).resolve(ids));
    }

    /** @param columns those that the table's partitions read, and any others */
    public static void read(
            TableView view, DataFile file, ParquetFile input, StructType columns, Parallel.Action<Batch> action)
            throws IOException {
        Map<String, @Nullable Object> constants =
                requireNonNull(view.index().unplaced(file)).constants();
        for (BatchReader reader = new BatchReader(input, columns); reader.next(); ) {
            Batch batch = reader.batch();
            constants.forEach((name, value) -> {
                for (int row = 0; columns.has(name) && row < batch.size; row++) {
                    JavaValues.set(batch.vectors[columns.indexOf(name)], row, value);
                }
            });
            view.definition().partitionBy().forEach(key -> requireNoEmptyText(view, key, batch));
            action.run(batch);
        }
    }

    private static void requireNoEmptyText(TableView view, PartitionKey key, Batch batch) {
        LeafVector values = Partitioner.source(batch, key);
        for (int row = 0;
                key.transform() == PartitionKey.Transform.IDENTITY && values.type.isText() && row < batch.size;
                row++) {
            if (values.present[row] && ByteHeap.length(values.values[row]) == 0) {
                throw new WeirException(
                        "partition " + key.name() + " of " + view.table()
                                + " would have the empty string, which Weir takes for null; change those rows with another engine");
            }
        }
    }
}
