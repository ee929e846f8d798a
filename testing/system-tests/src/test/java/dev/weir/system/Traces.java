package dev.weir.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.page.Compression;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/** Searches every name and every byte under a directory, with whatever is compressed or encoded in them undone. */
final class Traces {
    private static final Pattern BASE64 = Pattern.compile("\"(?:key|value)\":\"([A-Za-z0-9+/]{4,}={0,2})\"");

    private Traces() {}

    /** The paths of the files and directories that have the text. */
    static List<String> of(String text, Store store, String directory) throws IOException {
        List<String> found = new ArrayList<>();
        for (FileInfo child : store.list(directory)) {
            String path = directory + "/" + child.name();
            if (child.name().contains(text)
                    || (!child.isDirectory() && unpacked(store.read(path)).contains(text))) {
                found.add(path);
            }
            if (child.isDirectory()) {
                found.addAll(of(text, store, path));
            }
        }
        return found;
    }

    /** A character for each byte. */
    private static String unpacked(byte[] bytes) throws IOException {
        String raw = new String(bytes, ISO_8859_1);
        StringBuilder all = new StringBuilder(raw);
        if (raw.startsWith("PAR1")) {
            pages(bytes, all);
        } else if (raw.startsWith("Obj\1")) {
            try (var blocks = new DataFileStream<>(new ByteArrayInputStream(bytes), new GenericDatumReader<>())) {
                while (blocks.hasNext()) {
                    all.append(ISO_8859_1.decode(blocks.nextBlock()));
                }
            }
        } else if (raw.startsWith("\u001f\u008b")) {
            all.append(unpacked(new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes()));
        } else {
            BASE64.matcher(raw)
                    .results()
                    .filter(field -> field.group(1).length() % 4 == 0)
                    .forEach(field -> all.append(new String(Base64.getDecoder().decode(field.group(1)), ISO_8859_1)));
        }
        return all.toString();
    }

    /** Dictionaries are pages too. Statistics and page indexes are not compressed. */
    private static void pages(byte[] file, StringBuilder out) throws IOException {
        int footer = ByteBuffer.wrap(file, file.length - 8, 4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
        for (RowGroup group :
                Util.readFileMetaData(new ByteArrayInputStream(file, file.length - 8 - footer, footer)).row_groups) {
            for (var column : group.columns) {
                ColumnMetaData chunk = column.meta_data;
                long start = chunk.dictionary_page_offset > 0 ? chunk.dictionary_page_offset : chunk.data_page_offset;
                InputStream in = new ByteArrayInputStream(file, (int) start, (int) chunk.total_compressed_size);
                while (in.available() > 0) {
                    PageHeader header = Util.readPageHeader(in);
                    ByteHeap page = new ByteHeap();
                    Compression.decompress(
                            chunk.codec,
                            in.readNBytes(header.compressed_page_size),
                            0,
                            header.compressed_page_size,
                            header.uncompressed_page_size,
                            page);
                    out.append(new String(page.bytes, 0, page.size, ISO_8859_1));
                }
            }
        }
    }
}
