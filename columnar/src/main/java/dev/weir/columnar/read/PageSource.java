package dev.weir.columnar.read;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/** The pages of one column chunk, still compressed, through a window on the file. */
final class PageSource {
    private static final int HEADER_BYTES = 16 << 10;
    private static final int WINDOW_BYTES = 1 << 20;
    private static final int MAX_PAGE_BYTES = 1 << 30;

    /** The current page is {@link PageHeader#compressed_page_size} bytes of this, from {@link #start}. */
    byte[] window = {};

    int start;

    private final ParquetFile file;
    private final int windowBytes;
    private final long end;
    private long fetchedTo;
    private int next;
    private int limit;

    @SuppressWarnings("ByteBufferBackingArray") // it wraps a whole array
    PageSource(ParquetFile file, ColumnMetaData chunk) {
        this.file = file;
        // Wide files get small windows, since every column is open at once.
        windowBytes = Math.max(
                HEADER_BYTES,
                Math.min(WINDOW_BYTES, 16 * WINDOW_BYTES / file.footer().schema.size()));
        fetchedTo = chunk.dictionary_page_offset > 0
                        && (chunk.dictionary_page_offset < chunk.data_page_offset || chunk.data_page_offset == 0)
                ? chunk.dictionary_page_offset
                : chunk.data_page_offset;
        end = fetchedTo + chunk.total_compressed_size;
        ByteBuffer cached = file.cached(fetchedTo, chunk.total_compressed_size);
        if (cached != null) {
            window = cached.array();
            next = cached.position();
            limit = cached.limit();
            fetchedTo = end;
        }
    }

    PageHeader nextPage() throws IOException {
        PageHeader header = header();
        int length = header.compressed_page_size;
        if (length < 0
                || length > limit - next + end - fetchedTo
                || header.uncompressed_page_size < 0
                || header.uncompressed_page_size > MAX_PAGE_BYTES) {
            throw new UnreadableFileException(file.name(), new IOException("a page header is damaged"));
        }
        fetch(length);
        start = next;
        next += length;
        if (header.isSetCrc()) {
            CRC32 crc = new CRC32();
            crc.update(window, start, length);
            if ((int) crc.getValue() != header.crc) {
                throw new UnreadableFileException(file.name(), new IOException("a page does not match its checksum"));
            }
        }
        return header;
    }

    private PageHeader header() throws IOException {
        for (int wanted = HEADER_BYTES; ; wanted *= 4) {
            fetch(wanted);
            ByteArrayInputStream in = new ByteArrayInputStream(window, next, limit - next);
            try {
                PageHeader header = Util.readPageHeader(in);
                next = limit - in.available();
                return header;
            } catch (IOException e) {
                // Some writers put whole values in a header.
                if (fetchedTo == end || wanted > 16 * WINDOW_BYTES) {
                    throw new UnreadableFileException(file.name(), new IOException("a page header is damaged", e));
                }
            }
        }
    }

    private void fetch(int wanted) throws IOException {
        int held = limit - next;
        if (held >= wanted || fetchedTo == end) {
            return;
        }
        int count = (int) Math.min(end - fetchedTo, Math.max(wanted, windowBytes) - held);
        byte[] target = window.length < held + count ? new byte[held + count] : window;
        System.arraycopy(window, next, target, 0, held);
        window = target;
        file.read(fetchedTo, window, held, count);
        fetchedTo += count;
        next = 0;
        limit = held + count;
    }
}
