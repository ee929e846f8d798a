package dev.weir.columnar.write;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Scratch;
import dev.weir.base.Task;
import dev.weir.columnar.page.ParquetSchema;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One buffer's pages on local disk. It is open only while in use, since there may be thousands. */
final class SpillFile implements Closeable {
    private final MemoryBudget budget;
    private @Nullable Path path;
    private @Nullable FileChannel reader;
    private long length;

    SpillFile(MemoryBudget budget) {
        this.budget = budget;
    }

    private interface Content {
        void writeTo(DataOutputStream out) throws IOException;
    }

    void append(List<PageList> lists) throws IOException {
        write(out -> {
            for (PageList list : lists) {
                list.spill(out, length);
            }
        });
    }

    /** Takes the chunks off the heap, and returns what brings them back. */
    Task.Call<List<Chunk>> park(List<Chunk> chunks, ParquetSchema schema) throws IOException {
        long offset = length;
        write(out -> {
            for (Chunk chunk : chunks) {
                chunk.saveTo(out);
            }
        });
        return () -> {
            DataInputStream in = readFrom(offset);
            List<Chunk> loaded = new ArrayList<>();
            for (ParquetSchema.Leaf leaf : schema.leaves()) {
                loaded.add(Chunk.load(leaf, in));
            }
            return loaded;
        };
    }

    private void write(Content content) throws IOException {
        if (path == null) {
            path = budget.scratch().newFile();
        }
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Scratch.append(path)))) {
            content.writeTo(out);
            length += out.size();
        }
    }

    DataInputStream readFrom(long offset) throws IOException {
        if (reader == null) {
            Scratch.requireLength(requireNonNull(path), length);
            reader = FileChannel.open(path);
        }
        return new DataInputStream(new BufferedInputStream(Channels.newInputStream(reader.position(offset)), 2048));
    }

    void endReading() throws IOException {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }

    @Override
    public void close() throws IOException {
        endReading();
        if (path != null) {
            Files.deleteIfExists(path);
        }
    }
}
