package dev.weir.table;

import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The way into a table for new rows: stage, commit, then publish into the home. */
public final class Staging {
    private static final Logger LOG = LoggerFactory.getLogger(Staging.class);

    /** Writes a file's bytes. */
    public interface Content {
        /** @return how many it wrote */
        long writeTo(OutputStream out) throws IOException;
    }

    private final HiveTable table;
    private final Set<Long> published = ConcurrentHashMap.newKeySet();

    public Staging(HiveTable table) {
        this.table = table;
    }

    /** Stages a Parquet file of at most {@code maxBytes}. */
    public DataFile stage(String partition, long rows, long maxBytes, Content content) throws IOException {
        String name = table.uniqueName() + FileNames.PARQUET;
        return new DataFile(partition, name, write(name, maxBytes, content), rows);
    }

    public Append.DeadLetterFile stageDeadLetters(String name, List<byte[]> lines) throws IOException {
        long bytes = lines.stream().mapToLong(line -> line.length).sum();
        write(name, bytes, out -> {
            for (byte[] line : lines) {
                out.write(line);
            }
            return bytes;
        });
        return new Append.DeadLetterFile(name, lines.size());
    }

    private long write(String name, long maxBytes, Content content) throws IOException {
        try (OutputStream out = table.store().create(table.layout().staged(name), maxBytes)) {
            return content.writeTo(out);
        } catch (IOException | RuntimeException e) {
            discard(List.of(name));
            throw e;
        }
    }

    /**
     * Commits staged files, or deletes them if the commit is refused. They are not yet published.
     *
     * @see dev.weir.table.ledger.Ledger#commit
     */
    public Head commit(Append append) throws IOException {
        return commit(append, null);
    }

    Head commit(Append append, @Nullable Edit edit) throws IOException {
        try {
            return table.ledger().commit(withPublished(append, table.lastSeen()), edit);
        } catch (CommitRefusedException e) {
            discard(append.stagedNames());
            throw e;
        }
    }

    /** Has the commit say which of the head's unpublished commits this writer has published since. */
    public Append withPublished(Append append, Head head) {
        published.retainAll(head.unpublished().keySet());
        return append.withPublished(published.stream().sorted().toList());
    }

    /** Moves into place every file that this head commits, whoever wrote it. Idempotent, and safe to race. */
    public void publish(Head head) throws IOException {
        Layout layout = table.layout();
        published.removeIf(
                version -> version <= head.version() && !head.unpublished().containsKey(version));
        for (Map.Entry<Long, Append> commit : head.unpublished().entrySet()) {
            if (published.contains(commit.getKey())) {
                continue;
            }
            for (DataFile file : commit.getValue().files()) {
                table.store().move(layout.staged(file.name()), layout.home(file.partition()) + "/" + file.name());
            }
            Append.DeadLetterFile deadLetters = commit.getValue().deadLetters();
            if (deadLetters != null) {
                table.store().move(layout.staged(deadLetters.name()), layout.deadLetters(commit.getKey()));
            }
            published.add(commit.getKey());
        }
    }

    /** Deletes staged files that certainly are in no commit. What it cannot delete is cleaned up later. */
    public void discard(List<String> names) {
        for (String name : names) {
            try {
                table.store().delete(table.layout().staged(name));
            } catch (IOException e) {
                LOG.debug("could not delete staged file {}", name, e);
            }
        }
    }
}
