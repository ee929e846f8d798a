package dev.weir.table;

import dev.weir.columnar.write.SealedFile;
import dev.weir.table.ledger.CommitUnknownException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Its files wait in staging, from where {@link Table#publish} moves them into their homes. */
final class HiveAppend extends Draft implements PendingAppend {
    private final HiveTable table;
    private final long layout;

    HiveAppend(HiveTable table, long layout) {
        super(null);
        this.table = table;
        this.layout = layout;
    }

    @Override
    public DataFile add(String partition, SealedFile file, @Nullable String sortedBy) throws IOException {
        return add(table.staging().stage(partition, file.rows(), file.maxBytes(), file::writeTo));
    }

    @Override
    public synchronized void setAside(List<byte[]> lines) throws IOException {
        deadLetters = lines.isEmpty() ? null : table.staging().stageDeadLetters(table.uniqueName() + ".jsonl", lines);
    }

    @Override
    public synchronized Head commit() throws IOException {
        mayHaveCommitted = true;
        try {
            return table.staging().commit(asAppend(layout, added()), table.ifKept(edit));
        } catch (IOException e) {
            mayHaveCommitted = e instanceof CommitUnknownException;
            throw e;
        }
    }

    @Override
    public synchronized void close() {
        if (!mayHaveCommitted) {
            table.staging().discard(asAppend(layout, added()).stagedNames());
        }
    }
}
