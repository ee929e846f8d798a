package dev.weir.columnar.read;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** Parquet's own LocalInputFile answers a plain read of many bytes with a system call for each. */
public record LocalFile(Path path) implements InputFile {
    /** The JDK reads through a native buffer as large as the request, and a large one is fresh memory each time. */
    private static final int READ_BYTES = 96 << 10;

    @Override
    public long getLength() throws IOException {
        return Files.size(path);
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
        FileInputStream in = new FileInputStream(path.toFile()) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return super.read(into, offset, Math.min(length, READ_BYTES));
            }
        };
        return new DelegatingSeekableInputStream(in) {
            @Override
            public long getPos() throws IOException {
                return in.getChannel().position();
            }

            @Override
            public void seek(long position) throws IOException {
                in.getChannel().position(position);
            }
        };
    }
}
