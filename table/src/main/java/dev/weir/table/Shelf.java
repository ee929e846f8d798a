package dev.weir.table;

import dev.weir.table.ledger.Edit;
import dev.weir.table.store.FileInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The directory of what was kept from one edit up to the next. No later edit needs any of it, so it goes when its own
 * edit has expired.
 *
 * @param editMillis the time of that edit
 */
public record Shelf(String path, long editMillis) {
    /** Ends the name of a data file, and keeps it out of any glob for Parquet files. */
    public static final String KEPT = ".kept";

    /** Ends the name of a list that is held back from {@link Layout#trash}. */
    public static final String TRASH = ".trash";

    private static final Pattern NAME = Pattern.compile("\\d{1,18}-(\\d{1,18})");

    public static Shelf of(Layout layout, Edit.Last edit) {
        return new Shelf(layout.history() + "/" + edit.version() + "-" + edit.timeMillis(), edit.timeMillis());
    }

    public static List<Shelf> all(Table table) throws IOException {
        String history = new Layout(table.location()).history();
        List<Shelf> shelves = new ArrayList<>();
        for (FileInfo child : table.store().list(history)) {
            Matcher name = NAME.matcher(child.name());
            if (name.matches()) {
                shelves.add(new Shelf(history + "/" + child.name(), Long.parseLong(name.group(1))));
            }
        }
        return shelves;
    }

    /** The paths of the files, on any of the table's shelves, whose names end so. */
    public static List<String> paths(Table table, String suffix) throws IOException {
        List<String> paths = new ArrayList<>();
        for (Shelf shelf : all(table)) {
            for (FileInfo file : table.store().list(shelf.path)) {
                if (file.name().endsWith(suffix)) {
                    paths.add(shelf.path(file.name()));
                }
            }
        }
        return paths;
    }

    public String path(String name) {
        return path + "/" + name;
    }
}
