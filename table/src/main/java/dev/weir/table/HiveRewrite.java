package dev.weir.table;

import dev.weir.columnar.write.SealedFile;
import dev.weir.table.adopt.OtherFormats;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.FileInfo;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Its files go into a side directory that no reader knows of, from where catalog-sync takes them home. */
final class HiveRewrite extends Draft implements PendingRewrite {
    private static final Logger LOG = LoggerFactory.getLogger(HiveRewrite.class);

    private final HiveTable table;
    private final Rewrite.Operation operation;
    private @Nullable String generation;
    private final List<String> written = new ArrayList<>();

    HiveRewrite(HiveTable table, Snapshot base, Rewrite.Operation operation) {
        super(new TableView(table, base));
        this.table = table;
        this.operation = operation;
    }

    /** Named on first use, since naming it starts the ledger, which a dry run must not. */
    private synchronized String generation() throws IOException {
        if (generation == null) {
            generation = table.uniqueName();
        }
        return generation;
    }

    @Override
    public DataFile add(String partition, SealedFile file, @Nullable String sortedBy) throws IOException {
        String name = reserve(partition);
        long bytes;
        try (OutputStream out = table.store().create(path(partition, name), file.maxBytes())) {
            bytes = file.writeTo(out);
        }
        return add(new DataFile(partition, name, bytes, file.rows(), generation(), sortedBy, null));
    }

    @Override
    public void copy(TableView from, DataFile file) throws IOException {
        String name = reserve(file.partition());
        String path = path(file.partition(), name);
        from.access(file, source -> {
            if (from.table().store() != table.store()) {
                try (InputStream in = from.table().store().open(source).newStream();
                        OutputStream out = table.store().create(path, file.bytes())) {
                    in.transferTo(out);
                }
            } else if (!table.store().copy(source, path)) {
                throw new FileNotFoundException(source);
            }
            return path;
        });
        add(new DataFile(file.partition(), name, file.bytes(), file.rows(), generation(), file.sortedBy(), null));
    }

    /** Names a new file, which closing without a commit will delete. */
    private synchronized String reserve(String partition) throws IOException {
        String name = table.uniqueName() + FileNames.PARQUET;
        written.add(path(partition, name));
        return name;
    }

    private String path(String partition, String name) throws IOException {
        return table.layout().side(generation(), partition) + "/" + name;
    }

    @Override
    public synchronized Head commit() throws IOException {
        if (changesNothing()) {
            return base().snapshot().head();
        }
        for (DataFile file : added()) {
            String path = path(file.partition(), file.name());
            try {
                check.addOutput(table.store(), path, file.rows(), null);
            } catch (FileNotFoundException | NoSuchFileException e) {
                if (table.head().fence() <= FileNames.seenBy(generation())) {
                    throw e;
                }
                throw new CommitRefusedException("the files took so long that they were cleaned up as abandoned");
            }
        }
        check.verify();
        requirePlain();
        // Only published files may be retired, or a late publish would put one beside its replacement.
        table.staging().publish(base().snapshot().head());
        if (!written.isEmpty()) {
            for (Map.Entry<String, List<DataFile>> inputs :
                    byPartition(retired()).entrySet()) {
                requireStillThere(inputs.getKey(), inputs.getValue());
            }
        }
        mayHaveCommitted = true;
        try {
            return table.ledger().commit(asRewrite(operation, generation()), table.ifKept(edit));
        } catch (CommitRefusedException e) {
            mayHaveCommitted = false;
            throw e;
        }
    }

    private void requirePlain() throws IOException {
        if (define == null || !define.definition().isIceberg()) {
            table.requirePlain();
        }
        for (Map.Entry<String, List<DataFile>> inputs : byPartition(retired()).entrySet()) {
            if (inputs.getValue().stream().anyMatch(file -> file.foreign() != null)) {
                String home = table.layout().home(inputs.getKey());
                OtherFormats.refuse(
                        OtherFormats.at(table.store(), home, table.store().list(home)));
            }
        }
    }

    /** The new files would bring back the rows of an input that another engine has deleted since it was read. */
    private void requireStillThere(String partition, List<DataFile> inputs) throws IOException {
        Map<String, FileInfo> home = new HashMap<>();
        table.store().list(table.layout().home(partition)).forEach(file -> home.put(file.name(), file));
        for (DataFile input : inputs) {
            FileInfo original =
                    input.foreign() == null ? null : home.get(input.foreign().name());
            if (!home.containsKey(input.name()) && (original == null || !input.isOriginal(original))) {
                try {
                    table.access(base().snapshot(), input, path -> path);
                } catch (FileNotFoundException e) {
                    throw new CommitRefusedException(
                            "a file of " + PartitionPath.describe(partition) + " was deleted outside Weir meanwhile");
                }
            }
        }
    }

    @Override
    public synchronized void close() {
        if (mayHaveCommitted || generation == null) {
            return;
        }
        try {
            for (String path : written) {
                table.deleteSideFile(generation, path);
            }
        } catch (IOException e) {
            LOG.debug("left the files of {} for catalog-sync to clean up", generation, e);
        }
    }
}
