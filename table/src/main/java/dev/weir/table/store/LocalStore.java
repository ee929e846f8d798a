package dev.weir.table.store;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.weir.base.Task;
import dev.weir.columnar.read.LocalFile;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.parquet.io.InputFile;
import org.jspecify.annotations.Nullable;

/**
 * A local or mounted directory. Hadoop's local file system has no hard link, atomic create or directory sync, and
 * forks a process for each file's permissions, so this goes to the JDK.
 */
public final class LocalStore implements Store {
    private static final int BUFFER_BYTES = 64 << 10;

    @Override
    public OutputStream create(String path, long maxBytes) throws IOException {
        Path file = Path.of(path);
        intoDirectory(file, () -> Files.createFile(file));
        FileOutputStream stream = new FileOutputStream(path);
        return new BufferedOutputStream(stream, BUFFER_BYTES) {
            @Override
            public void close() throws IOException {
                try (stream) {
                    if (stream.getFD().valid()) {
                        flush();
                        stream.getFD().sync();
                        sync(parent(file));
                    }
                }
            }
        };
    }

    @Override
    public boolean createIfAbsent(String path, byte[] content) throws IOException {
        Path file = Path.of(path);
        // A hard link is the only local call that both refuses to replace and appears whole.
        Path temporary = writeBeside(file, content);
        try {
            Files.createLink(file, temporary);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } finally {
            Files.deleteIfExists(temporary);
            sync(parent(file));
        }
    }

    @Override
    public void put(String path, byte[] content) throws IOException {
        Path file = Path.of(path);
        Files.move(writeBeside(file, content), file, ATOMIC_MOVE);
        sync(parent(file));
    }

    @Override
    public byte @Nullable [] read(String path) throws IOException {
        try {
            return Files.readAllBytes(Path.of(path));
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    @Override
    public InputFile open(String path) {
        return new LocalFile(Path.of(path));
    }

    @Override
    public @Nullable FileInfo stat(String path) throws IOException {
        Path file = Path.of(path);
        try {
            BasicFileAttributes is = Files.readAttributes(file, BasicFileAttributes.class);
            long modified = is.lastModifiedTime().toMillis();
            String name = String.valueOf(file.getFileName());
            return new FileInfo(name, is.isDirectory(), is.size(), modified, Long.toString(modified));
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    @Override
    public List<FileInfo> list(String directory) throws IOException {
        List<FileInfo> children = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(Path.of(directory))) {
            for (Path child : stream) {
                FileInfo info = stat(child.toString());
                if (info != null) {
                    children.add(info);
                }
            }
        } catch (NoSuchFileException e) {
            return List.of();
        }
        children.sort(Comparator.comparing(FileInfo::name));
        return children;
    }

    @Override
    public boolean move(String source, String target) throws IOException {
        return transfer(source, target, () -> Files.move(Path.of(source), Path.of(target), ATOMIC_MOVE));
    }

    @Override
    public boolean renamesInto(String directory) {
        return true;
    }

    @Override
    public boolean copy(String source, String target) throws IOException {
        try {
            return transfer(source, target, () -> Files.createLink(Path.of(target), Path.of(source)));
        } catch (FileAlreadyExistsException e) {
            return true;
        }
    }

    @Override
    public void delete(String path) throws IOException {
        Files.deleteIfExists(Path.of(path));
    }

    @Override
    public void createDirectory(String path) throws IOException {
        createSynced(Path.of(path));
    }

    @Override
    public void deleteIfEmpty(String directory) throws IOException {
        try {
            if (Files.isDirectory(Path.of(directory))) {
                Files.deleteIfExists(Path.of(directory));
            }
        } catch (DirectoryNotEmptyException e) {
            // Left, as asked.
        }
    }

    @Override
    public String uri(String path) {
        return "file:" + path;
    }

    private boolean transfer(String source, String target, Task.Work action) throws IOException {
        try {
            if (stat(source) == null) {
                return false;
            }
            intoDirectory(Path.of(target), action);
        } catch (NoSuchFileException e) {
            if (stat(source) == null) {
                return false;
            }
            throw e;
        }
        sync(parent(Path.of(target)));
        return true;
    }

    private static Path writeBeside(Path file, byte[] content) throws IOException {
        Path temporary = file.resolveSibling(
                "." + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
        try {
            intoDirectory(temporary, () -> Files.write(temporary, content));
            sync(temporary);
            return temporary;
        } catch (IOException e) {
            Files.deleteIfExists(temporary);
            throw e;
        }
    }

    private static void intoDirectory(Path file, Task.Work action) throws IOException {
        // The reconciler removes empty directories, and may remove this one just after it is made.
        for (int attempt = 0; ; attempt++) {
            try {
                if (attempt > 0) {
                    createSynced(parent(file));
                }
                action.run();
                return;
            } catch (NoSuchFileException e) {
                if (attempt == 3) {
                    throw e;
                }
            }
        }
    }

    private static void createSynced(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            createSynced(parent(directory));
            Files.createDirectories(directory);
            sync(parent(directory));
        }
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    private static Path parent(Path path) {
        return Objects.requireNonNull(path.getParent());
    }
}
