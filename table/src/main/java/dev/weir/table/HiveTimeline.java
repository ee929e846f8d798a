package dev.weir.table;

import dev.weir.base.Parallel;
import dev.weir.table.ledger.Action;
import dev.weir.table.ledger.Adopt;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Drop;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.Handover;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Loaded;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.store.Stores;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A ledger's entries. A file that they retired is where sync has yet to take it from, or else on a {@link Shelf}. */
final class HiveTimeline implements Timeline, TableView.Earlier {
    private static final int REQUESTS = 16;
    private static final int ENTRIES_PER_TURN = 32;

    private final HiveTable table;
    private final Snapshot latest;
    private final Snapshot oldest;
    private final List<Entry> entries;
    private final List<Commit> commits = new ArrayList<>();
    private final Map<Long, Head> heads = new HashMap<>();
    private final Map<Long, Set<String>> partitions = new HashMap<>();
    private final Map<String, String> shelved = new ConcurrentHashMap<>();

    HiveTimeline(HiveTable table) throws IOException {
        this.table = table;
        this.oldest = table.ledger().replay(table.ledger().oldest());
        this.latest = table.snapshot();
        Map<Long, List<Entry>> read = new ConcurrentSkipListMap<>();
        Parallel.forEach(
                LongStream.iterate(
                                oldest.version(), after -> after < latest.version(), after -> after + ENTRIES_PER_TURN)
                        .boxed()
                        .toList(),
                Stores.isLocal(table.location()) ? 1 : REQUESTS,
                after -> read.put(after, table.history(after, Math.min(latest.version(), after + ENTRIES_PER_TURN))));
        this.entries = read.values().stream().flatMap(List::stream).toList();
        play();
    }

    private void play() {
        Map<String, DataFile> live = new HashMap<>();
        oldest.files().forEach(file -> live.put(file.name(), file));
        Head head = oldest.head();
        if (head.version() > 0) {
            commits.add(Commit.earlier(head.version(), head.timeMillis(), DataFile.rows(live.values()), live.size()));
        }
        for (Entry entry : entries) {
            Action action = entry.change();
            List<DataFile> removed = removedBy(action, live).stream()
                    .flatMap(name -> Stream.ofNullable(live.remove(name)))
                    .toList();
            List<DataFile> added = action.added();
            added.forEach(file -> live.put(file.name(), file));
            Commit commit = Commit.of(
                    entry,
                    head,
                    new Commit.Counts(DataFile.rows(added), DataFile.rows(removed), added.size(), removed.size()));
            commits.add(commit.after(commits.isEmpty() ? null : commits.get(commits.size() - 1)));
            head = head.apply(entry);
            heads.put(entry.version(), head);
            Stream<String> touched = action instanceof Rewrite rewrite
                    ? rewrite.parts().stream().map(Rewrite.Part::partition)
                    : Stream.concat(added.stream(), removed.stream()).map(DataFile::partition);
            partitions.put(entry.version(), touched.collect(Collectors.toSet()));
        }
    }

    private static List<String> removedBy(Action action, Map<String, DataFile> live) {
        if (action instanceof Rewrite rewrite) {
            return rewrite.parts().stream()
                    .flatMap(part -> part.retired().stream())
                    .toList();
        } else if (action instanceof Adopt adopt) {
            return adopt.lost().stream().map(DataFile::name).toList();
        }
        boolean ends =
                action instanceof Drop || (action instanceof Handover handover && handover.way() == Handover.Way.TO);
        return ends ? List.copyOf(live.keySet()) : List.of();
    }

    @Override
    public List<Commit> commits() {
        return commits;
    }

    @Override
    public TableView latest() {
        return new TableView(table, latest);
    }

    @Override
    public TableView after(Commit commit) {
        return new TableView(table, oldest.after(through(commit)), this);
    }

    @Override
    public TableView appendedBy(Commit commit) {
        List<DataFile> added =
                through(commit).get(through(commit).size() - 1).change().added();
        return new TableView(table, Snapshot.ofFiles(Objects.requireNonNull(heads.get(commit.version())), added), this);
    }

    private List<Entry> through(Commit commit) {
        return entries.subList(0, (int) (commit.version() - oldest.version()));
    }

    @Override
    public Set<String> partitions(Commit commit) {
        return partitions.getOrDefault(commit.version(), Set.of());
    }

    @Override
    public FileIndex index() {
        return FileIndex.NONE;
    }

    @Override
    public @Nullable Loaded loaded(long version) throws IOException {
        return table.loaded(version);
    }

    /** Files move from the directories to a shelf, and never back. */
    @Override
    public <T> T access(DataFile file, Table.Access<T> reader) throws IOException {
        for (int attempt = 0; ; attempt++) {
            try {
                String kept = shelved.get(file.name());
                return kept != null
                        ? reader.at(kept)
                        : table.accessUnreplaced(latest.partition(file.partition()), file, reader);
            } catch (FileNotFoundException | NoSuchFileException e) {
                if (attempt == 2) {
                    throw e;
                }
                findShelved(file);
            }
        }
    }

    private synchronized void findShelved(DataFile file) throws IOException {
        if (!shelved.containsKey(file.name())) {
            for (Shelf shelf : Shelf.all(table)) {
                shelf.names(table.store(), Shelf.KEPT)
                        .forEach(name -> shelved.put(name, shelf.path(name + Shelf.KEPT)));
            }
        }
    }
}
