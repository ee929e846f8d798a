package dev.weir.table.store;

import dev.weir.columnar.read.ParquetFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.parquet.io.InputFile;
import org.jspecify.annotations.Nullable;

/**
 * A file system or object store. Paths are whole locations, joined by {@code /} and never URL-encoded. Writing makes
 * the parent directories. A call that throws may still have taken effect, even later. Safe for many threads.
 */
public interface Store {
    /**
     * Starts a file under a name that nobody else uses. It is durable once closed.
     *
     * @param maxBytes the most that will be written, so that a store with blocks can keep the file in one
     */
    OutputStream create(String path, long maxBytes) throws IOException;

    /** Atomically creates the whole file, or returns false because the name exists. */
    boolean createIfAbsent(String path, byte[] content) throws IOException;

    /** Atomically creates or replaces the whole file. */
    void put(String path, byte[] content) throws IOException;

    /** The file's content, or null if there is none. */
    byte @Nullable [] read(String path) throws IOException;

    /** For reading in pieces. */
    InputFile open(String path) throws IOException;

    default ParquetFile footer(String path) throws IOException {
        return ParquetFile.openFooter(open(path), path);
    }

    /** Null if there is no such file. A store without real directories does not find those. */
    @Nullable
    FileInfo stat(String path) throws IOException;

    /** Like {@link #stat}, but finds a directory on every store, at the price of a listing. */
    default @Nullable FileInfo find(String path) throws IOException {
        FileInfo info = stat(path);
        return info != null || list(path).isEmpty()
                ? info
                : FileInfo.directory(path.substring(path.lastIndexOf('/') + 1));
    }

    /** The directory's children, by name; none if it does not exist. */
    List<FileInfo> list(String directory) throws IOException;

    /** Every file under the directory, hidden ones too, by its path. */
    default SortedMap<String, FileInfo> walk(String directory) throws IOException {
        SortedMap<String, FileInfo> files = new TreeMap<>();
        for (FileInfo child : list(directory)) {
            String path = directory + "/" + child.name();
            files.putAll(child.isDirectory() ? walk(path) : Map.of(path, child));
        }
        return files;
    }

    /** The target appears whole, and may already be a copy of the source. Returns false if there is no source. */
    boolean move(String source, String target) throws IOException;

    /** Whether a move into the directory is one step that works once, and not a copy that can land late. */
    default boolean renamesInto(String directory) throws IOException {
        return false;
    }

    /** Like {@link #move}, but keeps the source. Links where the store can. */
    boolean copy(String source, String target) throws IOException;

    /** Deletes a file if it exists. */
    void delete(String path) throws IOException;

    void createDirectory(String path) throws IOException;

    /** Deletes a directory only if it is empty. */
    void deleteIfEmpty(String directory) throws IOException;

    /** Whether the directory, which need not exist yet, is in one of HDFS's encryption zones. */
    default boolean isEncrypted(String directory) throws IOException {
        return false;
    }

    /** The location with its scheme, as other engines must be told it. */
    String uri(String path);
}
