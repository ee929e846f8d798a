package dev.weir.table.store;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** Parquet's own LocalInputFile answers a plain read of many bytes with a system call for each. */
record LocalFile(Path path) implements InputFile {
    @Override
    public long getLength() throws IOException {
        return Files.size(path);
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
        FileInputStream in = new FileInputStream(path.toFile());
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
