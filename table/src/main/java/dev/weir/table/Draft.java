package dev.weir.table;

import static java.util.Objects.requireNonNull;

import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Define;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Loaded;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Source;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a change has been told so far, and the commit that this comes to. It has the methods of {@link PendingAppend}
 * and {@link PendingRewrite} that are the same in every format; a format adds how files are stored and committed.
 */
public abstract class Draft implements Change {
    /** Those that a rewrite touches. */
    protected final Set<String> partitions = new TreeSet<>();

    protected Append.@Nullable DeadLetterFile deadLetters;
    protected @Nullable Define define;
    protected CrossCheck check = CrossCheck.rows(0);
    protected @Nullable Edit edit;
    protected boolean mayHaveCommitted;

    private final @Nullable TableView base;
    private final List<DataFile> added = new ArrayList<>();
    private final Map<String, DataFile> retired = new LinkedHashMap<>();
    private final List<DataFile> reinstated = new ArrayList<>();
    private final Set<String> dropped = new HashSet<>();
    private final Set<String> released = new HashSet<>();
    private @Nullable List<Source> sources;
    private long tombstones;
    private List<Long> replayed = List.of();
    private @Nullable Loaded loaded;
    private @Nullable Map<Long, Long> restoredLetters;

    /** @param base null for an append */
    protected Draft(@Nullable TableView base) {
        this.base = base;
    }

    public TableView base() {
        return requireNonNull(base);
    }

    protected synchronized DataFile add(DataFile stored) {
        added.add(stored);
        partitions.add(stored.partition());
        return stored;
    }

    @Override
    public synchronized List<DataFile> added() {
        return List.copyOf(added);
    }

    @Override
    public synchronized void record(@Nullable Loaded files) {
        loaded = files;
    }

    @Override
    public synchronized void asEdit(Edit kind) {
        edit = kind;
    }

    public synchronized void consume(List<Source> read, long valueless) {
        sources = read;
        tombstones = valueless;
    }

    public synchronized void resumeFrom(List<Source> offsets) {
        sources = offsets;
    }

    public synchronized void restoreDeadLetters(Map<Long, Long> counts) {
        restoredLetters = counts;
    }

    public synchronized void replay(List<Long> versions) {
        replayed = versions;
    }

    public synchronized void define(Head seen, TableDefinition next) {
        define = new Define(seen.definedAt(), next);
    }

    public void define(TableDefinition next) {
        define(base().snapshot().head(), next);
    }

    public synchronized void retire(DataFile file) {
        retired.put(file.name(), file);
        partitions.add(file.partition());
    }

    public synchronized void empty(String partition) {
        retired.putAll(base().snapshot().partition(partition).files());
        partitions.add(partition);
    }

    public synchronized void drop(String partition) {
        empty(partition);
        dropped.add(partition);
    }

    public synchronized void release(String partition) {
        drop(partition);
        released.add(partition);
    }

    public synchronized void reinstate(DataFile file) {
        reinstated.add(file);
        partitions.add(file.partition());
    }

    /** An undo commits all the same, since the next one is to go further back. */
    protected boolean changesNothing() {
        return partitions.isEmpty() && define == null && edit != Edit.UNDO;
    }

    public synchronized List<DataFile> retired() {
        return List.copyOf(retired.values());
    }

    public synchronized void expect(CrossCheck expected) {
        check = expected;
    }

    /** @param staged the files that are to be published */
    protected Append asAppend(long layout, List<DataFile> staged) {
        List<Source> read = sources == null ? List.of() : sources;
        return new Append(layout, staged, deadLetters, read, tombstones, replayed, List.of(), define, loaded);
    }

    protected Rewrite asRewrite(Rewrite.Operation operation, String generation) {
        Map<String, List<DataFile>> gone = byPartition(retired.values());
        Map<String, List<DataFile>> made =
                byPartition(Stream.concat(added.stream(), reinstated.stream()).toList());
        List<Rewrite.Part> parts = new ArrayList<>();
        for (String path : partitions) {
            List<String> names = gone.getOrDefault(path, List.of()).stream()
                    .map(DataFile::name)
                    .toList();
            List<DataFile> files = made.getOrDefault(path, List.of());
            parts.add(new Rewrite.Part(path, names, files, dropped.contains(path), released.contains(path)));
        }
        TableDefinition next = define == null ? null : define.definition();
        return new Rewrite(
                operation, base().snapshot().version(), generation, parts, next, sources, loaded, restoredLetters);
    }

    static Map<String, List<DataFile>> byPartition(Collection<DataFile> files) {
        return files.stream().collect(Collectors.groupingBy(DataFile::partition, TreeMap::new, Collectors.toList()));
    }
}
