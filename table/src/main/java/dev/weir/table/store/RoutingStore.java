package dev.weir.table.store;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.parquet.io.InputFile;
import org.jspecify.annotations.Nullable;

/** Sends each call to the store of its path, for a table whose files need not lie together or take the same keys. */
public record RoutingStore(Stores stores) implements Store {
    @Override
    public OutputStream create(String path, long maxBytes) throws IOException {
        return stores.at(path).create(path, maxBytes);
    }

    @Override
    public boolean createIfAbsent(String path, byte[] content) throws IOException {
        return stores.at(path).createIfAbsent(path, content);
    }

    @Override
    public void put(String path, byte[] content) throws IOException {
        stores.at(path).put(path, content);
    }

    @Override
    public byte @Nullable [] read(String path) throws IOException {
        return stores.at(path).read(path);
    }

    @Override
    public InputFile open(String path) throws IOException {
        return stores.at(path).open(path);
    }

    @Override
    public @Nullable FileInfo stat(String path) throws IOException {
        return stores.at(path).stat(path);
    }

    @Override
    public List<FileInfo> list(String directory) throws IOException {
        return stores.at(directory).list(directory);
    }

    @Override
    public void delete(String path) throws IOException {
        stores.at(path).delete(path);
    }

    @Override
    public void createDirectory(String path) throws IOException {
        stores.at(path).createDirectory(path);
    }

    @Override
    public void deleteIfEmpty(String directory) throws IOException {
        stores.at(directory).deleteIfEmpty(directory);
    }

    @Override
    public String uri(String path) {
        return stores.at(path).uri(path);
    }

    @Override
    public boolean move(String source, String target) throws IOException {
        if (stores.at(source).equals(stores.at(target))) {
            return stores.at(source).move(source, target);
        }
        boolean found = copy(source, target);
        delete(source);
        return found;
    }

    @Override
    public boolean copy(String source, String target) throws IOException {
        if (stores.at(source).equals(stores.at(target))) {
            return stores.at(source).copy(source, target);
        }
        FileInfo info = stat(source);
        FileInfo earlier = stat(target);
        if (info != null && (earlier == null || earlier.bytes() != info.bytes())) {
            if (earlier != null) {
                // An upload that broke off ended as a shorter file.
                delete(target);
            }
            try (InputStream in = open(source).newStream();
                    OutputStream out = create(target, info.bytes())) {
                in.transferTo(out);
            }
        }
        return info != null;
    }
}
