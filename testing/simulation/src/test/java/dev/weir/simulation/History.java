package dev.weir.simulation;

import dev.weir.table.ledger.Adopt;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.Rewrite;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The judge. It follows the commits with a model of its own, and knows which rows a query may return. A row is a name,
 * and an update adds a {@code '} to it.
 */
final class History {
    /** A partition from one rewrite to the next. */
    private record Epoch(long version, Set<String> rows) {}

    private record Arrival(String partition, long version) {}

    private final Map<String, List<String>> rowsOfFile = new HashMap<>();
    private final Map<String, List<String>> rowsOfForeignStamp = new HashMap<>();
    private final Map<String, Set<String>> liveFiles = new HashMap<>();
    private final Map<String, List<Epoch>> epochs = new HashMap<>();
    private final Map<String, Arrival> arrivals = new HashMap<>();
    private final Set<String> foreignRows = new HashSet<>();
    /** Rows whose file another engine deleted. They may or may not be seen. */
    private final Set<String> doomed = new HashSet<>();

    /** By partition, those of them that must leave the table, unless a reconciler stops there and says so. */
    private final Map<String, Set<String>> deleted = new HashMap<>();

    private final Set<String> lostFiles = new HashSet<>();
    private final IdentityHashMap<byte[], List<String>> decoded = new IdentityHashMap<>();
    long shownVersion;
    int rewrites;
    int entriesInGaps;
    private long version;
    private final Set<String> commits = new HashSet<>();

    List<String> rowsOf(byte[] content) {
        return decoded.computeIfAbsent(content, Rows::decode);
    }

    static void check(boolean holds, Supplier<String> violation) {
        if (!holds) {
            throw new AssertionError(violation.get());
        }
    }

    private static String id(String row) {
        return row.replace("'", "");
    }

    void written(String name, List<String> rows) {
        rowsOfFile.put(name, rows);
    }

    void writtenByAnotherEngine(String stamp, List<String> rows) {
        rowsOfForeignStamp.put(stamp, rows);
        foreignRows.addAll(rows);
    }

    /** @param binding false if Weir cannot tell the delete from a copy of its own that never landed */
    void deletedByAnotherEngine(String partition, List<String> rows, boolean binding) {
        rows.forEach(row -> doomed.add(id(row)));
        if (binding) {
            rows.forEach(row ->
                    deleted.computeIfAbsent(partition, first -> new TreeSet<>()).add(id(row)));
        }
    }

    /** On S3, a second worker's copy can land after the file has been deleted. */
    void published(List<String> rows) {
        deleted.values().forEach(gone -> rows.forEach(gone::remove));
    }

    void conflictAccepted(String partition) {
        deleted.remove(partition);
    }

    void checkDeletesHeld(String partition) {
        List<String> back = liveRows(partition).stream()
                .filter(row -> deleted.getOrDefault(partition, Set.of()).contains(id(row)))
                .toList();
        check(back.isEmpty(), () -> "P5: another engine deleted " + back + ", which came back in silence");
    }

    boolean isDoomed(List<String> rows) {
        return rows.stream().allMatch(row -> doomed.contains(id(row)));
    }

    /** Returns false if the number has been used before, so that the entry is no commit. */
    boolean takesNumber(long number) {
        boolean next = number > version;
        version = Math.max(version, number);
        entriesInGaps += next ? 0 : 1;
        return next;
    }

    void committed(Entry entry) {
        commits.add(entry.id());
        if (entry.change() instanceof Append append) {
            append.files().forEach(file -> arrive(file, entry.version()));
            if (append.deadLetters() != null) {
                rowsOfFile
                        .get(append.deadLetters().name())
                        .forEach(row -> arrive(row, "dead letters", entry.version()));
            }
        } else if (entry.change() instanceof Adopt adopt) {
            for (DataFile file : adopt.found()) {
                // A file that another engine deleted may come back, through a copy that was on its way.
                List<String> rows = lostFiles.remove(file.foreign().name())
                        ? rowsOfFile.get(file.foreign().name())
                        : rowsOfForeignStamp.get(file.foreign().stamp());
                check(rows != null, () -> "P1: Weir adopted its own file " + file);
                written(file.name(), rows);
                arrive(file, entry.version());
            }
            for (DataFile file : adopt.lost()) {
                check(
                        isDoomed(rowsOfFile.get(file.name())),
                        () -> "P5: nobody else deleted " + file + ", yet it is lost");
                live(file.partition()).remove(file.name());
                lostFiles.add(file.name());
            }
        } else if (entry.change() instanceof Rewrite rewrite) {
            rewrites++;
            for (Rewrite.Part part : rewrite.parts()) {
                checkCarriedOver(rewrite.operation(), part);
                if (rewrite.operation() == Rewrite.Operation.DELETE) {
                    // No statement of the simulation's: a reconciler is following another engine.
                    check(isDoomed(rowsIn(part.retired().stream())), () -> "P5: nobody else deleted " + part.retired());
                }
                part.retired()
                        .forEach(name ->
                                check(live(part.partition()).remove(name), () -> "P1: " + name + " was retired twice"));
                part.added().forEach(file -> live(part.partition()).add(file.name()));
                epochs(part.partition()).add(new Epoch(entry.version(), new TreeSet<>(liveRows(part.partition()))));
            }
        }
    }

    /** A rewrite that adds files has the rows of those that it retires, updated once unless it compacts. */
    private void checkCarriedOver(Rewrite.Operation operation, Rewrite.Part part) {
        String mark = operation == Rewrite.Operation.COMPACT ? "" : "'";
        List<String> before = rowsIn(part.retired().stream()).stream()
                .map(row -> row + mark)
                .sorted()
                .toList();
        List<String> after = rowsIn(part.added().stream().map(DataFile::name));
        check(after.isEmpty() || after.equals(before), () -> "P1: a rewrite wrote " + after + " in place of " + before);
    }

    private List<String> rowsIn(Stream<String> files) {
        return files.flatMap(name -> rowsOfFile.get(name).stream()).sorted().toList();
    }

    /** @param shown the last commit that a reconciler had said was visible when the query began */
    void checkQuery(String partition, long shown, List<String> seen) {
        check(
                seen.stream().map(History::id).distinct().count() == seen.size(),
                () -> "P3: a query saw a row twice: " + seen);
        List<Epoch> all = epochs(partition);
        for (int i = all.size() - 1; i >= 0; i--) {
            Epoch epoch = all.get(i);
            if (explains(partition, epoch, shown, seen)) {
                return;
            }
            if (epoch.version() <= shown) {
                break;
            }
        }
        throw new AssertionError(
                "P2, P3: a query saw " + seen + ", which is no whole generation of " + all + " since commit " + shown);
    }

    private boolean explains(String partition, Epoch epoch, long shown, List<String> seen) {
        Stream<String> appended = arrivals.entrySet().stream()
                .filter(row -> row.getValue().partition().equals(partition)
                        && row.getValue().version() > epoch.version()
                        && row.getValue().version() <= shown)
                .map(Map.Entry::getKey);
        return Stream.concat(epoch.rows().stream(), appended)
                        .allMatch(row -> seen.contains(row) || doomed.contains(id(row)))
                && seen.stream()
                        .allMatch(row -> epoch.rows().contains(row)
                                || doomed.contains(id(row))
                                || (arrivals.containsKey(row)
                                        ? arrivals.get(row).version() > epoch.version()
                                        : foreignRows.contains(row)));
    }

    void checkIsCommit(String id) {
        check(commits.contains(id), () -> "P1: a writer took its entry " + id + " in a gap for a commit");
    }

    void checkAllArrived(Collection<String> records) {
        Stream.concat(records.stream(), foreignRows.stream())
                .forEach(row -> check(
                        arrivals.containsKey(row) || doomed.contains(row),
                        () -> "P1, P5: " + row + " never reached the table"));
    }

    List<String> deadLetters() {
        return arrivals.keySet().stream()
                .filter(row -> arrivals.get(row).partition().equals("dead letters"))
                .sorted()
                .toList();
    }

    List<String> liveRows(String partition) {
        return rowsIn(live(partition).stream());
    }

    private void arrive(DataFile file, long version) {
        live(file.partition()).add(file.name());
        rowsOfFile.get(file.name()).forEach(row -> arrive(row, file.partition(), version));
    }

    private void arrive(String row, String partition, long version) {
        check(!Worker.FILTERED.contains(row), () -> "P1: " + row + " was committed, though where drops it");
        check(
                arrivals.put(row, new Arrival(partition, version)) == null || doomed.contains(id(row)),
                () -> "P1: " + row + " was committed twice");
    }

    private Set<String> live(String partition) {
        return liveFiles.computeIfAbsent(partition, first -> new TreeSet<>());
    }

    private List<Epoch> epochs(String partition) {
        return epochs.computeIfAbsent(partition, first -> new ArrayList<>(List.of(new Epoch(0, Set.of()))));
    }
}
