package dev.weir.table.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.table.PendingAppend;
import dev.weir.table.Table;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Head;
import dev.weir.table.store.FileInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Deletes dead letters. Their offsets stay in the table, so the records are not read again. */
public record DeadLetterFiles(Table table) {
    /** Judges a letter by its line of JSON. */
    public interface Filter {
        boolean accepts(String line) throws IOException;
    }

    /** Returns how many. It reads none of them, so it also takes those whose file is damaged or gone. */
    public long discardAll() throws IOException {
        while (true) {
            Head head = published();
            if (commit(head, List.copyOf(head.deadLetters().keySet()), List.of())) {
                table.deleteSpentDeadLetters(table.lastSeen());
                return head.deadLetterCount();
            }
        }
    }

    /** Those that were set aside before this time. Returns how many. */
    public long discardBefore(long millis) throws IOException {
        if (table.head().deadLetters().isEmpty()) {
            return 0;
        }
        Head head = published();
        List<Long> old = new ArrayList<>();
        for (long version : new TreeSet<>(head.deadLetters().keySet())) {
            FileInfo file = table.store().stat(table.layout().deadLetters(version));
            if (file != null && file.modifiedMillis() >= millis) {
                break;
            }
            old.add(version);
        }
        if (old.isEmpty() || !commit(head, old, List.of())) {
            return 0;
        }
        table.deleteSpentDeadLetters(table.lastSeen());
        return count(head, old);
    }

    /** Returns how many. The others of a commit are set aside anew, by the commit that retires them all. */
    public long discard(Filter filter) throws IOException {
        long discarded = 0;
        Set<Long> judged = new HashSet<>();
        for (boolean again = true; again; ) {
            again = false;
            for (long version : new TreeSet<>(published().deadLetters().keySet())) {
                Head head = table.lastSeen();
                if (!head.deadLetters().containsKey(version)) {
                    // It was replayed, and those that failed again are in a later commit.
                    again = true;
                } else if (judged.add(version)) {
                    List<String> lines = table.deadLetters(version);
                    List<byte[]> kept = new ArrayList<>();
                    for (String line : lines) {
                        if (!filter.accepts(line)) {
                            kept.add((line + "\n").getBytes(UTF_8));
                        }
                    }
                    if (kept.size() == lines.size() || commit(head, List.of(version), kept)) {
                        discarded += lines.size() - kept.size();
                    } else {
                        judged.remove(version);
                        again = true;
                    }
                }
            }
        }
        table.deleteSpentDeadLetters(published());
        return discarded;
    }

    private Head published() throws IOException {
        Head head = table.head();
        table.publish(head);
        return head;
    }

    private static long count(Head head, List<Long> versions) {
        return versions.stream()
                .mapToLong(version -> head.deadLetters().getOrDefault(version, 0L))
                .sum();
    }

    /** Returns false if another commit got in the way. */
    private boolean commit(Head head, List<Long> retired, List<byte[]> kept) throws IOException {
        if (retired.isEmpty()) {
            return true;
        }
        try (PendingAppend append = table.append(head.layout())) {
            append.replay(retired);
            append.setAside(kept);
            TableDefinition definition = head.definition();
            if (definition != null && ChangeTable.is(definition)) {
                // The keyed table will never get these changes, and has to go on saying so.
                long lost = definition.number(ChangeTable.DISCARDED) + count(head, retired) - kept.size();
                append.define(head, definition.withProperty(ChangeTable.DISCARDED, Long.toString(lost)));
            }
            append.commit();
            return true;
        } catch (CommitRefusedException e) {
            return false;
        }
    }
}
