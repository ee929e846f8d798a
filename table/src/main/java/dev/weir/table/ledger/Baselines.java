package dev.weir.table.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.WeirException;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state that stands in for the entries that were removed. Unlike a checkpoint it repeats nothing, so there are two
 * copies of it. Each is a gzipped file of JSON lines: the head, and then the partitions.
 */
record Baselines(Store store, String directory) {
    private static final Logger LOG = LoggerFactory.getLogger(Baselines.class);
    private static final Pattern NAME = Pattern.compile("\\d{1,18}-[12]\\.jsonl\\.gz");
    private static final List<Integer> COPIES = List.of(1, 2);

    /** @param landmarks by version, what the head still points at of earlier commits */
    record Baseline(Snapshot snapshot, Map<Long, Action> landmarks) {
        static final Baseline NONE = new Baseline(Snapshot.EMPTY, Map.of());
    }

    private record Header(int format, Head head, Map<Long, Action> landmarks) {}

    /** 0 if there is none. */
    long version() throws IOException {
        return newest(list());
    }

    /** @throws WeirException if neither copy of the newest can be read */
    Baseline load() throws IOException {
        for (long version = version(); version > 0; ) {
            for (int copy : COPIES) {
                Baseline baseline = read(path(version, copy));
                if (baseline != null) {
                    return baseline;
                }
            }
            long replacedBy = version();
            if (replacedBy == version) {
                throw new WeirException(
                        path(version, 1) + " and its copy are damaged, and the commits that they stand for"
                                + " are gone; restore one from a backup or from the store's earlier versions");
            }
            version = replacedBy;
        }
        return Baseline.NONE;
    }

    /** What is wrong with each copy of the newest. */
    List<String> check() throws IOException {
        long version = version();
        List<String> faults = new ArrayList<>();
        for (int copy : COPIES) {
            String path = path(version, copy);
            if (version > 0 && read(path) == null && store.stat(path) != null) {
                faults.add(path + " is damaged; delete it if the other copy is sound, and sync makes it again");
            }
        }
        return faults;
    }

    void save(Baseline baseline) throws IOException {
        Snapshot snapshot = baseline.snapshot;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new BufferedOutputStream(new GZIPOutputStream(bytes))) {
            LedgerJson.writeLine(out, new Header(LedgerJson.NEWEST_FORMAT, snapshot.head(), baseline.landmarks));
            for (Partition partition : snapshot.changedSince(0)) {
                LedgerJson.writeLine(out, partition);
            }
        }
        for (int copy : COPIES) {
            store.put(path(snapshot.version(), copy), bytes.toByteArray());
        }
    }

    /** Sees to it that there are two copies of the newest, and nothing older. */
    void tidy() throws IOException {
        List<String> names = list();
        long newest = newest(names);
        if (names.stream().filter(name -> versionOf(name) == newest).count() == 1) {
            save(load());
        }
        for (String name : names) {
            if (versionOf(name) < newest) {
                store.delete(directory + "/" + name);
            }
        }
    }

    /** Null if it is missing or damaged. */
    private @Nullable Baseline read(String path) throws IOException {
        byte[] bytes = store.read(path);
        if (bytes == null) {
            return null;
        }
        try (BufferedReader lines = new BufferedReader(
                new InputStreamReader(new GZIPInputStream(new ByteArrayInputStream(bytes)), UTF_8))) {
            byte[] first = String.valueOf(lines.readLine()).getBytes(UTF_8);
            LedgerJson.checkFormat(first, path);
            Header header = LedgerJson.readLine(first, Header.class);
            List<Partition> partitions = new ArrayList<>();
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                partitions.add(LedgerJson.readLine(line.getBytes(UTF_8), Partition.class));
            }
            return new Baseline(Snapshot.of(header.head, partitions), header.landmarks);
        } catch (IOException damaged) {
            LOG.warn("{} is damaged; run weir verify", path);
            return null;
        }
    }

    private List<String> list() throws IOException {
        return store.list(directory).stream()
                .map(FileInfo::name)
                .filter(NAME.asMatchPredicate())
                .toList();
    }

    private static long newest(List<String> names) {
        return names.stream().mapToLong(Baselines::versionOf).max().orElse(0);
    }

    private static long versionOf(String name) {
        return Long.parseLong(name.substring(0, name.indexOf('-')));
    }

    private String path(long version, int copy) {
        return directory + "/" + version + "-" + copy + ".jsonl.gz";
    }
}
