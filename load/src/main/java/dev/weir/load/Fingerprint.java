package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.table.store.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Tells a file from every other, and from what was at its path before. A copy under another path is another file.
 *
 * @param place a hash of the path, and of any partition that the file is loaded into by name
 * @param content S3's etag, hashed; elsewhere a checksum, since a file's time changes when it is only fetched again
 */
record Fingerprint(String place, long bytes, String content) {
    private static final int HASH_DIGITS = 16;

    static String placeOf(Sources.Found file, Map<String, @Nullable String> partition) throws IOException {
        String path =
                Stores.isLocal(file.path()) ? Path.of(file.path()).toRealPath().toString() : file.path();
        return hash(path + "\n" + new TreeMap<>(partition));
    }

    static Fingerprint of(String place, Sources.Found file) throws IOException {
        return new Fingerprint(
                place,
                file.bytes(),
                hasEtag(file) ? hash(file.info().stamp()) : file.content().checksum());
    }

    static Fingerprint parse(String text) {
        String[] parts = text.split(":", -1);
        return new Fingerprint(parts[0], Long.parseLong(parts[1]), parts[2]);
    }

    /** Whether the file is what this was, with more after it. An object on S3 is only ever replaced. */
    boolean isStartOf(Sources.Found file) throws IOException {
        return bytes > 0
                && bytes < file.bytes()
                && !hasEtag(file)
                && content.equals(new SummedFile(() -> file.store().open(file.path()), bytes).checksum());
    }

    private static boolean hasEtag(Sources.Found file) {
        return file.path().startsWith("s3");
    }

    private static String hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(0, HASH_DIGITS);
    }

    @Override
    public String toString() {
        return place + ":" + bytes + ":" + content;
    }
}
