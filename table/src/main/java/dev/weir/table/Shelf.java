package dev.weir.table;

import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Head;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The directory of what was kept from one edit up to the next. No later edit needs any of it, so it goes when its own
 * edit has expired.
 *
 * @param editMillis the time of that edit
 */
public record Shelf(String path, long editVersion, long editMillis) {
    /** Ends the name of a data file, and keeps it out of any glob for Parquet files. */
    public static final String KEPT = ".kept";

    /** Ends the name of a list that is held back from {@link Layout#trash}. */
    public static final String TRASH = ".trash";

    /** Ends the name of a dropped table's file of dead letters. */
    public static final String LETTERS = ".letters";

    private static final Pattern NAME = Pattern.compile("(\\d{1,18})-(\\d{1,18})");

    public static Shelf of(Layout layout, Edit.Last edit) {
        return new Shelf(
                layout.history() + "/" + edit.version() + "-" + edit.timeMillis(), edit.version(), edit.timeMillis());
    }

    /** Where a retired file goes before it is deleted, or null if no undo can need it. */
    public static @Nullable Shelf current(HiveTable table, Head head) {
        Edit.Last edit = head.edited();
        return edit != null && table.remembers(edit.timeMillis()) ? of(table.layout(), edit) : null;
    }

    public static List<Shelf> all(Table table) throws IOException {
        String history = table.layout().history();
        List<Shelf> shelves = new ArrayList<>();
        for (FileInfo child : table.store().list(history)) {
            Matcher name = NAME.matcher(child.name());
            if (name.matches()) {
                shelves.add(new Shelf(
                        history + "/" + child.name(), Long.parseLong(name.group(1)), Long.parseLong(name.group(2))));
            }
        }
        return shelves;
    }

    /** The names that end so, without that ending. */
    public List<String> names(Store store, String suffix) throws IOException {
        return store.list(path).stream()
                .map(FileInfo::name)
                .filter(name -> name.endsWith(suffix))
                .map(name -> name.substring(0, name.length() - suffix.length()))
                .toList();
    }

    /** Those of these versions whose dead letters are on a shelf, and where. */
    public static Map<Long, String> letters(Table table, Set<Long> versions) throws IOException {
        Map<Long, String> paths = new TreeMap<>();
        for (Shelf shelf : versions.isEmpty() ? List.<Shelf>of() : all(table)) {
            for (String name : shelf.names(table.store(), LETTERS)) {
                paths.put(Long.parseLong(name), shelf.path(name + LETTERS));
            }
        }
        paths.keySet().retainAll(versions);
        return paths;
    }

    /** Puts back dead letters that count again since an undo. Idempotent, and safe to race. */
    public static void returnLetters(Table table, Set<Long> versions) throws IOException {
        for (Map.Entry<Long, String> shelved : letters(table, versions).entrySet()) {
            table.store().move(shelved.getValue(), table.layout().deadLetters(shelved.getKey()));
        }
    }

    /** The size of what a table keeps for undo and for its earlier states. */
    static long bytes(Table table) throws IOException {
        Store store = table.store();
        long bytes = 0;
        Set<String> held = new HashSet<>();
        for (Shelf shelf : all(table)) {
            bytes += store.list(shelf.path).stream().mapToLong(FileInfo::bytes).sum();
            held.addAll(shelf.held(store));
        }
        for (String directory : held.stream()
                .map(path -> path.substring(0, path.lastIndexOf('/')))
                .distinct()
                .toList()) {
            bytes += store.list(directory).stream()
                    .filter(file -> held.contains(directory + "/" + file.name()))
                    .mapToLong(FileInfo::bytes)
                    .sum();
        }
        return bytes;
    }

    /** The paths in the lists that it holds back. */
    public List<String> held(Store store) throws IOException {
        List<String> paths = new ArrayList<>();
        for (String list : names(store, TRASH)) {
            byte[] content = store.read(path(list + TRASH));
            if (content != null) {
                new String(content, StandardCharsets.UTF_8).lines().forEach(paths::add);
            }
        }
        return paths;
    }

    public String path(String name) {
        return path + "/" + name;
    }
}
