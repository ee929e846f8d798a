package dev.weir.table.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.Parallel;
import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The numbered entries. One that is removed is either emptied, so that its number stays taken, or deleted. A paused
 * writer can create a deleted one again, so whoever has read or created an entry then asks for the {@link FreedNumbers}.
 */
record EntryLog(Store store, String directory, Environment environment, FreedNumbers freed) {
    private static final int SENDS = 8;
    private static final Pattern NAME = Pattern.compile("\\d{20}\\.json");

    /** In place of the first entry, where an older build starts to read, so that it asks for an upgrade. */
    private static final byte[] EMPTIED_FIRST =
            ("{\"format\":" + LedgerJson.NEWEST_FORMAT + ",\"trimmed\":true}").getBytes(UTF_8);

    /** The entry that follows a head, or null if there is none yet. */
    @Nullable
    Entry after(Head head) throws IOException {
        Entry entry = read(head.version() + 1);
        if (entry != null && head.version() > 0 && !entry.table().equals(head.table())) {
            throw replaced();
        }
        return entry;
    }

    /** @throws TrimmedException if it has been emptied */
    @Nullable
    Entry read(long version) throws IOException {
        String path = path(version);
        byte[] bytes = store.read(path);
        if (Arrays.equals(bytes, emptied(version))) {
            throw new TrimmedException(directory, version);
        }
        Entry entry = bytes == null ? null : LedgerJson.read(bytes, Entry.class, path);
        if (entry != null && entry.version() != version) {
            throw new WeirException(path + " holds commit " + entry.version() + "; restore the right file");
        }
        return entry;
    }

    /** A missing entry would look like the end of the ledger, and the next commit would take its place. */
    boolean hasGapAfter(long version) throws IOException {
        return store.stat(path(version + 2)) != null && store.stat(path(version + 1)) == null;
    }

    /**
     * Vouches for what has been read after a version, and for what was found absent.
     *
     * @param reached a head that is no older than what was read
     * @throws TrimmedException if one of those numbers has been freed
     */
    void confirmAfter(long version, Head reached) throws IOException {
        long through = reached.trimsFrom() == 0 ? 0 : freed.through();
        if (through > version) {
            throw new TrimmedException(directory, through);
        }
    }

    WeirException missing(long version) {
        return new WeirException(
                path(version)
                        + " is missing, but later commits exist; restore it from a backup or from the store's earlier versions");
    }

    /** For an entry that is empty or freed although no baseline stands in for it. */
    WeirException lost(long version) {
        return new WeirException(path(version) + " is damaged or was trimmed, and no file in " + directory
                + "/baseline stands in for it; restore them from a backup or from the store's earlier versions");
    }

    /** False if the ledger has been trimmed past the head. */
    boolean stillHolds(Head head) throws IOException {
        if (head.version() == 0 || store.stat(path(head.version())) != null) {
            return true;
        }
        if (freed.through() < head.version()) {
            throw replaced();
        }
        return false;
    }

    /**
     * Tries to create the entry, and returns whichever entry has its number. After a failure, "absent" settles nothing,
     * since the request may yet land; so the same entry is sent until the number exists.
     *
     * @throws CommitUnknownException also if the number was trimmed meanwhile, perhaps with this very entry in it
     */
    Entry create(Entry entry, Head before) throws IOException {
        String path = path(entry.version());
        byte[] bytes = LedgerJson.write(entry);
        for (int attempt = 1; ; attempt++) {
            try {
                Entry winner = store.createIfAbsent(path, bytes) ? entry : read(entry.version());
                if (winner == null) {
                    throw new IOException("the store refused it, but does not have it");
                }
                confirmAfter(before.version(), before);
                return winner;
            } catch (TrimmedException e) {
                throw new CommitUnknownException(path, new IOException(e.getMessage(), e));
            } catch (IOException e) {
                if (attempt == SENDS || Thread.currentThread().isInterrupted()) {
                    throw new CommitUnknownException(path, e);
                }
                pause(attempt, path);
            }
        }
    }

    private void pause(int attempt, String path) throws CommitUnknownException {
        try {
            environment.backOff(attempt, Duration.ofSeconds(2));
        } catch (IOException interrupted) {
            throw new CommitUnknownException(path, interrupted);
        }
    }

    /**
     * @param through the entries up to this one go
     * @param freeThrough those up to this one may be deleted, and the others are emptied
     * @param trimsFrom see {@link Trim}
     */
    void remove(long through, long freeThrough, long trimsFrom) throws IOException {
        long free = Math.max(freeThrough, freed.through());
        freed.raiseTo(free);
        List<Task.Work> steps = new ArrayList<>();
        for (FileInfo file : store.list(directory)) {
            if (NAME.matcher(file.name()).matches()) {
                long version = Long.parseLong(file.name().substring(0, 20));
                if (version > trimsFrom && version <= free) {
                    steps.add(() -> store.delete(path(version)));
                } else if (version <= through && file.bytes() != emptied(version).length) {
                    steps.add(() -> store.put(path(version), emptied(version)));
                }
            }
        }
        Parallel.forEach(steps, Stores.isLocal(directory) ? 1 : 16, Task.Work::run);
    }

    private static byte[] emptied(long version) {
        return version == 1 ? EMPTIED_FIRST : new byte[0];
    }

    WeirException replaced() {
        return new WeirException(directory + " was deleted or replaced while in use; restart Weir");
    }

    private String path(long version) {
        String digits = Long.toString(version);
        return directory + "/" + "0".repeat(20 - digits.length()) + digits + ".json";
    }
}
