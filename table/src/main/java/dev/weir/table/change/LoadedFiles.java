package dev.weir.table.change;

import dev.weir.base.WeirException;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Loaded;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The files that a table has loaded, and those that one commit is about to add. A commit's list takes in the earlier
 * lists that are not much longer than it, so reading them all takes few requests however many loads there have been.
 */
public final class LoadedFiles {
    private record Link(long version, List<String> files) {}

    private final Table table;
    private final long seenAt;
    private final List<Link> chain;
    private final NavigableSet<String> known = new TreeSet<>();
    private final Set<String> added = new LinkedHashSet<>();

    /** A table with no rows has loaded nothing, whatever it once had. */
    public LoadedFiles(TableView view) throws IOException {
        this.table = view.table();
        this.seenAt = view.snapshot().head().loadedAt();
        this.chain = view.snapshot().files().anyMatch(file -> file.rows() > 0)
                ? read(table, view::loaded, seenAt)
                : List.of();
        chain.forEach(link -> known.addAll(link.files));
    }

    private interface Lists {
        @Nullable
        Loaded at(long version) throws IOException;
    }

    private static List<Link> read(Table table, long latest) throws IOException {
        return read(table, table::loaded, latest);
    }

    private static List<Link> read(Table table, Lists lists, long latest) throws IOException {
        List<Link> chain = new ArrayList<>();
        for (long version = latest; version > 0; ) {
            Loaded loaded = lists.at(version);
            if (loaded == null) {
                throw new WeirException("commit " + version + " of " + table
                        + ", which lists the files that it has loaded, is missing; restore it from a backup");
            }
            chain.add(new Link(version, loaded.files()));
            version = loaded.earlier();
        }
        return chain;
    }

    /** The known files whose names start so. */
    public Set<String> startingWith(String prefix) {
        return known.subSet(prefix, prefix + Character.MAX_VALUE);
    }

    /** For a commit that takes a table back to this state. */
    public Loaded inPlaceOf(Head now) {
        return new Loaded(now.loadedAt(), 0, List.copyOf(known));
    }

    public void add(String file) {
        added.add(file);
    }

    /** For a table that takes over the other's rows, even if that has been dropped since. */
    void addAllOf(Table other) throws IOException {
        read(other, other.head().loadedAt()).forEach(link -> added.addAll(link.files));
    }

    /**
     * What to commit, on top of any loads of other files that have committed meanwhile.
     *
     * @param afresh whether none of the rows stays that the table had
     */
    @Nullable
    Loaded next(boolean afresh) throws IOException {
        if (added.isEmpty()) {
            return null;
        }
        long base = table.head().loadedAt();
        List<Link> links = base != seenAt ? read(table, base) : afresh ? List.of() : chain;
        Set<String> files = new LinkedHashSet<>(added);
        for (Link link : links) {
            for (String file : link.files) {
                if (files.remove(file) && !known.contains(file)) {
                    throw new CommitRefusedException("another load has landed some of these files");
                }
            }
        }
        int taken = 0;
        for (; taken < links.size() && links.get(taken).files.size() < 2 * files.size(); taken++) {
            files.addAll(links.get(taken).files);
        }
        return files.isEmpty()
                ? null
                : new Loaded(base, taken < links.size() ? links.get(taken).version : 0, List.copyOf(files));
    }
}
