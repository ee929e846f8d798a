package dev.weir.table;

import dev.weir.base.WeirException;
import dev.weir.table.adopt.TableDirectory;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Loaded;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The way to read or change a table, whatever its format. The table need not exist yet. A method that commits throws
 * as {@link Change#commit} does. Safe for many threads.
 */
public interface Table {
    interface Access<T> {
        T at(String path) throws IOException;
    }

    TableName name();

    String location();

    Store store();

    /** That of the name's ledger, beside which every format keeps its dead letters and its history. */
    Layout layout();

    Environment environment();

    default long nowMillis() {
        return environment().clock().millis();
    }

    Spellings spellings();

    /** For how long an edit can be taken back. Zero if the table keeps no history. */
    Duration keepHistory();

    /** Whether an edit of this time is too young to have expired. */
    default boolean remembers(long editMillis) {
        return !keepHistory().isZero()
                && nowMillis() - editMillis < keepHistory().toMillis();
    }

    /** Tells it from other tables of its name. Asking starts the table's commits, if it has none yet. */
    String id() throws IOException;

    /** How often a commit lost to another writer's and was tried again. */
    long lostRaces();

    /** The latest head that this object has read or written, with no I/O. */
    Head lastSeen();

    /** The latest version without its files, at a cost that does not grow with the table. */
    Head head() throws IOException;

    Snapshot snapshot() throws IOException;

    default FileIndex index(Snapshot snapshot) {
        return FileIndex.NONE;
    }

    /**
     * The commits after one version, up to another, oldest first.
     *
     * @throws dev.weir.table.ledger.TrimmedException if one is no longer kept
     */
    List<Entry> history(long after, long through) throws IOException;

    /** All the commits on record, for undo and for reading earlier states. */
    Timeline timeline() throws IOException;

    /** The size of what is kept for those. */
    default long historyBytes() throws IOException {
        return Shelf.bytes(this);
    }

    /** The names of the files that those commits added. */
    default Set<String> filesAdded(long after, long through) throws IOException {
        return history(after, through).stream()
                .flatMap(entry -> entry.change().added().stream())
                .map(DataFile::name)
                .collect(Collectors.toSet());
    }

    /** The files that a commit lists as loaded, or null if it is lost. {@link Head#loadedAt} names the latest. */
    @Nullable
    Loaded loaded(long version) throws IOException;

    /** The lines of JSON that a commit set aside. {@link Head#deadLetters} names such commits. */
    List<String> deadLetters(long version) throws IOException;

    /** Deletes the dead letters that this head has replayed or dropped. */
    void deleteSpentDeadLetters(Head head) throws IOException;

    /**
     * Gives a live file's path to the reader, again if the file is moved meanwhile.
     *
     * @throws CommitRefusedException if it is gone because a later commit retired it
     */
    <T> T access(Snapshot snapshot, DataFile file, Access<T> reader) throws IOException;

    /**
     * Creates the table or appends columns to it. When another writer changes the definition first, the function is
     * applied again to theirs, so both changes survive.
     *
     * @param change from the current definition, null if there is none, to the wanted one; null leaves it as it is
     */
    Head define(Function<@Nullable TableDefinition, @Nullable TableDefinition> change) throws IOException;

    /** @param layout the {@link Head#layout} under which the rows are written */
    PendingAppend append(long layout);

    PendingRewrite rewrite(Snapshot base, Rewrite.Operation operation);

    /** Makes other writers' files live where they lie. Those that the table knows already are passed over. */
    void adopt(List<TableDirectory.Found> files) throws IOException;

    /** Finishes showing every append up to this head, whoever committed it. Idempotent, and safe to race. */
    void publish(Head head) throws IOException;

    void reposition(Reposition reposition) throws IOException;

    /**
     * Ends the table and deletes its dead letters. If it has offsets, ingest is {@linkplain Head#suspended suspended}.
     *
     * @param keepFiles whether the files are left to their owner
     * @param base if not 0, it is refused unless the table is still at this version
     */
    void drop(boolean keepFiles, long base, @Nullable Edit edit) throws IOException;

    /** A drop that cannot be taken back. */
    default void drop(boolean keepFiles, long base) throws IOException {
        drop(keepFiles, base, null);
    }

    /** If the directory is another table format's, whose log names its files, a sentence that says so. */
    @Nullable
    String otherFormat() throws IOException;

    /** @throws WeirException if there is an {@link #otherFormat} */
    default void requirePlain() throws IOException {
        String other = otherFormat();
        if (other != null) {
            throw new WeirException(
                    other + (head().exists() ? ". DROP TABLE " + name() + " lets go of it and keeps its files" : ""));
        }
    }

    /** Expires and cleans up what is due, in a format that catalog-sync does not reconcile. */
    default void maintain() throws IOException {}

    /**
     * For a purge, in such a format: lets go of every earlier state, and of all that only those need.
     *
     * @return what it had to leave, in words
     */
    default List<String> letGoOfEarlierStates() throws IOException {
        return List.of();
    }

    /** Deletes the files that such a format let go of at least this long ago. */
    default void emptyTrash(Duration grace) throws IOException {}

    /** As of {@link #lastSeen}. */
    default void requireNotSuspended() {
        Head head = lastSeen();
        if (head.suspended()) {
            throw new SuspendedException(name(), head);
        }
    }

    /** @throws WeirException if its ledger is gone and its files are not */
    default void requireNoOrphans() throws IOException {}

    /** @throws WeirException if a worker would land nothing, for a cause in the table itself */
    default void requireFeedable() throws IOException {
        if (head().version() == 0) {
            requireNoOrphans();
        }
        requireNotSuspended();
    }

    /** @throws WeirException if the table does not exist */
    default Table requireExists() throws IOException {
        if (!head().exists()) {
            throw new WeirException("there is no table " + name() + " at " + location()
                    + "; check the name with weir status, or take over an existing table with weir attach");
        }
        return this;
    }
}
