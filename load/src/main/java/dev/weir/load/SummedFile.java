package dev.weir.load;

import dev.weir.base.Task;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.CRC32C;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** The checksum of a file's first bytes. It takes in what is read anyway, so that a load need not read a file twice. */
final class SummedFile implements InputFile {
    private final Task.Call<InputFile> file;
    private final long bytes;
    private final CRC32C crc = new CRC32C();
    private long summed;

    SummedFile(Task.Call<InputFile> file, long bytes) {
        this.file = file;
        this.bytes = bytes;
    }

    /** Reads what has not been read in order. */
    String checksum() throws IOException {
        if (summed() < bytes) {
            try (SeekableInputStream in = newStream()) {
                in.seek(summed());
                IOUtils.copyLarge(in, OutputStream.nullOutputStream(), 0, bytes - summed(), new byte[1 << 16]);
            }
        }
        return Long.toHexString(crc.getValue());
    }

    private synchronized long summed() {
        return summed;
    }

    private synchronized void add(long position, byte[] buffer, int offset, int count) {
        long end = Math.min(bytes, position + count);
        if (position <= summed && summed < end) {
            crc.update(buffer, offset + (int) (summed - position), (int) (end - summed));
            summed = end;
        }
    }

    @Override
    public long getLength() {
        return bytes;
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
        SeekableInputStream stored = file.run().newStream();
        InputStream summing = new FilterInputStream(stored) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                long position = stored.getPos();
                int count = stored.read(buffer, offset, length);
                add(position, buffer, offset, count);
                return count;
            }
        };
        return new DelegatingSeekableInputStream(summing) {
            @Override
            public long getPos() throws IOException {
                return stored.getPos();
            }

            @Override
            public void seek(long position) throws IOException {
                stored.seek(position);
            }
        };
    }
}
