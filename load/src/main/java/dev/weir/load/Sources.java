package dev.weir.load;

import dev.weir.base.WeirException;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.table.Layout;
import dev.weir.table.adopt.OtherFormats;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Finds the files that paths, directories and globs name, on any store. */
final class Sources {
    private static final Pattern GLOB = Pattern.compile("[*?\\[{]");
    private static final Pattern HIDDEN = Pattern.compile("[._].*|.*_\\$folder\\$");
    private static final Pattern KEY_DIRECTORY = Pattern.compile("/([^/=]+)=[^/]*(?=/)");
    private static final int MAX_DEPTH = 64;

    /**
     * @param directories the values of the {@code key=value} directories above it, outermost first
     * @param discovered the keys among those that were found by listing, rather than typed
     * @param reached told what share of the file has been read
     */
    record Found(
            Store store,
            String path,
            FileInfo info,
            SummedFile content,
            Map<String, @Nullable String> directories,
            Set<String> discovered,
            DoubleConsumer reached) {
        Found watchedBy(DoubleConsumer watcher) {
            return new Found(store, path, info, content, directories, discovered, watcher);
        }

        long bytes() {
            return info.bytes();
        }

        String name() {
            return path.substring(path.lastIndexOf('/') + 1);
        }

        /** Unzipped, if its name says so. */
        InputStream open() throws IOException {
            SeekableInputStream stored = content.newStream();
            InputStream in = new org.apache.commons.io.input.ProxyInputStream(stored) {
                @Override
                protected void afterRead(int count) throws IOException {
                    reached.accept((double) stored.getPos() / Math.max(1, bytes()));
                }
            };
            return new BufferedInputStream(path.endsWith(".gz") ? new GZIPInputStream(in, 1 << 16) : in, 1 << 16);
        }
    }

    private final Store store;
    private final String typed;
    private final String root;
    private final Map<String, Found> found = new TreeMap<>();

    private Sources(Store store, String typed, String root) {
        this.store = store;
        this.typed = typed;
        this.root = root;
    }

    /** Each file once. Names that start with a dot or an underscore are passed over, unless they are given in full. */
    static List<Found> find(Stores stores, List<String> patterns) throws IOException {
        Map<String, Found> all = new LinkedHashMap<>();
        for (String pattern : patterns) {
            String path = Stores.absolute(pattern);
            Store store = stores.at(path);
            String root = path;
            while (GLOB.matcher(root).find() && (!Stores.isLocal(root) || store.stat(root) == null)) {
                root = root.substring(0, root.lastIndexOf('/'));
            }
            Sources sources = new Sources(store, pattern, root);
            FileInfo info = store.find(root.isEmpty() ? "/" : root);
            if (info != null) {
                List<String> globs = Arrays.stream(path.substring(root.length()).split("/"))
                        .filter(part -> !part.isEmpty())
                        .toList();
                sources.visit(root, info, globs, 0);
            }
            if (sources.found.isEmpty()) {
                throw new WeirException(
                        "there is no file at " + pattern + "; check the path, and put a glob in quotes");
            }
            sources.found.forEach(all::putIfAbsent);
        }
        return List.copyOf(all.values());
    }

    private void visit(String path, FileInfo info, List<String> globs, int depth) throws IOException {
        if (!info.isDirectory()) {
            if (globs.stream().allMatch("**"::equals)) {
                found.put(path, describe(path, info));
            }
            return;
        }
        if (depth > MAX_DEPTH) {
            throw new WeirException(
                    typed + " is more than " + MAX_DEPTH + " directories deep; look for a link that loops");
        }
        boolean anyDepth = globs.isEmpty() || globs.get(0).equals("**");
        if (anyDepth && globs.size() > 1) {
            visit(path, info, globs.subList(1, globs.size()), depth);
        }
        List<FileInfo> children = store.list(path);
        // Such a directory also holds rows that its log has deleted, or never committed.
        String other = depth == 0 ? OtherFormats.around(store, path) : OtherFormats.at(store, path, children);
        if (other != null) {
            throw new WeirException(other + ", with an engine that reads its log");
        }
        for (FileInfo child : children) {
            boolean hidden = HIDDEN.matcher(child.name()).matches()
                    || (child.isDirectory() && child.name().endsWith(Layout.WORK_SUFFIX));
            if (!hidden && (anyDepth || matches(globs.get(0), child.name()))) {
                visit(path + "/" + child.name(), child, anyDepth ? globs : globs.subList(1, globs.size()), depth + 1);
            }
        }
    }

    private boolean matches(String glob, String name) {
        try {
            return FileSystems.getDefault().getPathMatcher("glob:" + glob).matches(Path.of(name));
        } catch (PatternSyntaxException e) {
            throw new WeirException(
                    typed + " is not a glob (" + e.getDescription() + "); use *, **, ?, [a-z] or {a,b}", e);
        }
    }

    private Found describe(String path, FileInfo info) {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        Set<String> discovered = new HashSet<>();
        for (Matcher directory = KEY_DIRECTORY.matcher(path); directory.find(); ) {
            String segment = directory.group().substring(1);
            boolean listed = directory.start() >= root.length();
            if (listed || typed.contains(segment)) {
                String key = ColumnNames.legal(PartitionPath.unescape(directory.group(1)));
                values.put(key, PartitionPath.values(segment).get(0));
                if (listed) {
                    discovered.add(key);
                }
            }
        }
        return new Found(
                store,
                path,
                info,
                new SummedFile(() -> store.open(path), info.bytes()),
                values,
                discovered,
                share -> {});
    }
}
