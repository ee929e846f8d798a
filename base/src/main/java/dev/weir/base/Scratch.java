package dev.weir.base;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This process's directory on local disk, made on first use. It is locked while the process lives, so the next
 * process can tell what a killed one left, and delete it.
 */
public final class Scratch implements Closeable {
    private static final String PREFIX = "weir-scratch-";
    private static final String LOCK = "lock";
    /** Closing any channel of a file drops the process's lock on it, so our own are never probed. */
    private static final Set<Path> OWN = ConcurrentHashMap.newKeySet();

    private final Path parent;
    private @Nullable Path directory;
    private @Nullable FileChannel lock;

    public Scratch(Path parent) {
        this.parent = parent.toAbsolutePath().normalize();
    }

    /** An empty file, for {@link #append}. */
    public Path newFile() throws ScratchException {
        return on(parent, () -> Files.createTempFile(directory(), "", ".tmp"));
    }

    public Path newDirectory() throws ScratchException {
        return on(parent, () -> Files.createTempDirectory(directory(), ""));
    }

    /** An unbuffered stream to the end of a scratch file. Unlike Java's own, its failures name the file. */
    public static OutputStream append(Path file) throws ScratchException {
        return new FilterOutputStream(on(file, () -> Files.newOutputStream(file, StandardOpenOption.APPEND))) {
            @Override
            public void write(int value) throws ScratchException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws ScratchException {
                try {
                    out.write(bytes, from, length);
                } catch (IOException e) {
                    throw new ScratchException(file, e);
                }
            }
        };
    }

    /** @throws ScratchException unless the file still has all that was written to it */
    public static void requireLength(Path file, long written) throws ScratchException {
        if (on(file, () -> Files.size(file)) != written) {
            throw new ScratchException(file, new IOException("it was cut short"));
        }
    }

    private static <T> T on(Path path, Task.Call<T> access) throws ScratchException {
        try {
            return access.run();
        } catch (IOException e) {
            throw new ScratchException(path, e);
        }
    }

    private synchronized Path directory() throws IOException {
        // A cleaner of temporary files may have taken it.
        if (directory == null || !Files.isDirectory(directory)) {
            close();
            sweep(Files.createDirectories(parent));
            Path made = Files.createTempDirectory(parent, PREFIX);
            OWN.add(made);
            lock = FileChannel.open(made.resolve("locking"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            lock.lock();
            Files.move(made.resolve("locking"), made.resolve(LOCK));
            directory = made;
        }
        return directory;
    }

    /** Deletes what killed processes left. */
    public void sweep() throws IOException {
        if (Files.isDirectory(parent)) {
            sweep(parent);
        }
    }

    private static void sweep(Path parent) throws IOException {
        try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, PREFIX + "*")) {
            for (Path other : others) {
                if (!OWN.contains(other)) {
                    deleteIfAbandoned(other);
                }
            }
        }
    }

    private static void deleteIfAbandoned(Path other) {
        try (FileChannel channel = FileChannel.open(other.resolve(LOCK), StandardOpenOption.WRITE)) {
            if (channel.tryLock() != null) {
                deleteTree(other);
            }
        } catch (IOException | UncheckedIOException | OverlappingFileLockException e) {
            // Another user's, or being made or swept by someone else.
        }
    }

    public static void deleteTree(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (directory != null) {
            if (Files.exists(directory)) {
                deleteTree(directory);
            }
            requireNonNull(lock).close();
            OWN.remove(directory);
            directory = null;
        }
    }
}
