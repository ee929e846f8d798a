package dev.weir.simulation;

import dev.weir.table.Layout;
import dev.weir.table.Shelf;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.LedgerJson;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.parquet.io.InputFile;

/** One process's view of the disk. */
final class FaultyStore implements Store {
    private final Disk disk;
    private final Faults faults;
    private final History history;
    private final boolean renames;
    private final long changesLandWithin;

    /** How many more commits fail, as when a store throttles one prefix. Enough of them leave an outcome unknown. */
    private int throttledCommits;

    /**
     * @param history null if it is not to be told of files and commits
     * @param renames whether a move is one step, or a copy and a delete as on S3
     * @param changesLandWithin how late a copy or a delete can take effect
     */
    FaultyStore(Disk disk, Faults faults, History history, boolean renames, long changesLandWithin) {
        this.disk = disk;
        this.faults = faults;
        this.history = history;
        this.renames = renames;
        this.changesLandWithin = changesLandWithin;
    }

    @Override
    public OutputStream create(String path, long maxBytes) {
        return new ByteArrayOutputStream() {
            @Override
            public void close() throws IOException {
                byte[] content = toByteArray();
                if (history != null) {
                    history.written(Disk.nameOf(path).replace(Layout.STAGED_SUFFIX, ""), history.rowsOf(content));
                }
                put(path, content);
            }
        };
    }

    @Override
    public boolean createIfAbsent(String path, byte[] content) throws IOException {
        boolean commit = path.contains("/ledger/") || path.endsWith(".metadata.json");
        if (commit && throttledCommits > 0) {
            throttledCommits--;
            throw new IOException("slow down");
        }
        try {
            return create(path, content, commit);
        } catch (IOException e) {
            throttledCommits = commit ? faults.streak() : 0;
            throw e;
        }
    }

    private boolean create(String path, byte[] content, boolean commit) throws IOException {
        if (commit) {
            faults.beforeCommit();
        }
        return faults.write(Faults.UNBOUNDED, commit ? 10 : 3, () -> {
            if (disk.get(path) != null) {
                return false;
            }
            disk.write(path, content);
            if (commit && history != null) {
                Entry entry = LedgerJson.read(content, Entry.class, path);
                if (history.takesNumber(entry.version())) {
                    history.committed(entry);
                }
            }
            return true;
        });
    }

    @Override
    public void put(String path, byte[] content) throws IOException {
        faults.write(
                path.endsWith(PartitionTree.SWAP_GUARD) ? changesLandWithin : Faults.UNBOUNDED,
                () -> disk.write(path, content));
    }

    @Override
    public byte[] read(String path) throws IOException {
        Disk.File file = faults.read(() -> disk.get(path));
        return file == null ? null : file.content();
    }

    @Override
    public InputFile open(String path) throws IOException {
        byte[] content = read(path);
        if (content == null) {
            throw new FileNotFoundException(path);
        }
        return Rows.inputOf(content);
    }

    @Override
    public FileInfo stat(String path) throws IOException {
        return faults.read(() -> disk.stat(path));
    }

    @Override
    public List<FileInfo> list(String directory) throws IOException {
        if (!directory.contains(Layout.WORK_SUFFIX)) {
            faults.dawdle();
        }
        return faults.read(() -> disk.list(directory));
    }

    @Override
    public boolean move(String source, String target) throws IOException {
        if (renames) {
            // One onto a shelf is sync's, and takes a file from a directory as its deletes do.
            return faults.write(target.endsWith(Shelf.KEPT) ? changesLandWithin : Faults.UNBOUNDED, () -> {
                Disk.File file = disk.get(source);
                disk.delete(source);
                return file != null && disk.write(target, file.content()) != null;
            });
        }
        if (target.endsWith(Shelf.KEPT)) {
            boolean copied = copy(source, target);
            delete(source);
            return copied;
        }
        Disk.File file = disk.get(source);
        if (file == null) {
            return false;
        }
        faults.slowWrite(Faults.GRACE, () -> {
            if (history != null) {
                history.published(history.rowsOf(file.content()));
            }
            return disk.write(target, file.content());
        });
        delete(source);
        return true;
    }

    @Override
    public boolean renamesInto(String directory) {
        return renames;
    }

    @Override
    public boolean copy(String source, String target) throws IOException {
        return faults.write(changesLandWithin, () -> {
            Disk.File file = disk.get(source);
            return file != null && disk.write(target, file.content()) != null;
        });
    }

    @Override
    public void delete(String path) throws IOException {
        change(changesLandWithin, () -> disk.delete(path));
    }

    @Override
    public void createDirectory(String path) throws IOException {
        change(Faults.UNBOUNDED, () -> disk.createDirectory(path));
    }

    @Override
    public void deleteIfEmpty(String directory) throws IOException {
        change(changesLandWithin, () -> disk.deleteIfEmpty(directory));
    }

    @Override
    public String uri(String path) {
        return path;
    }

    private void change(long landsWithin, Runnable change) throws IOException {
        faults.write(landsWithin, () -> {
            change.run();
            return true;
        });
    }
}
