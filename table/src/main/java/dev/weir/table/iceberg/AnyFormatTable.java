package dev.weir.table.iceberg;

import dev.weir.table.FileIndex;
import dev.weir.table.HiveTable;
import dev.weir.table.PendingAppend;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Spellings;
import dev.weir.table.Table;
import dev.weir.table.Timeline;
import dev.weir.table.adopt.TableDirectory;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.directory.HistoryExpiry;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.Handover;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Loaded;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.ledger.Trim;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A name in the warehouse, which is served by its ledger or by the Iceberg table that the ledger was handed over to.
 * It loads none of Iceberg's classes for a Hive table.
 */
public final class AnyFormatTable extends BesideLedger {

    private final Stores stores;
    private final Supplier<@Nullable IcebergCatalog> catalogs;
    private volatile Table current;
    private @Nullable IcebergTable iceberg;

    /** @param catalogs gives null if there is no catalog, so that a table's metadata is found in its directory */
    public AnyFormatTable(HiveTable ledger, Stores stores, Supplier<@Nullable IcebergCatalog> catalogs) {
        super(ledger);
        this.stores = stores;
        this.catalogs = catalogs;
        this.current = ledger;
    }

    private Handovers handovers() {
        return new Handovers(ledger, stores, catalogs);
    }

    /** Reads the latest commit, finishes a handover that is under way, and returns the table that serves the name. */
    private synchronized Table resolve() throws IOException {
        current = serving();
        return current;
    }

    private Table serving() throws IOException {
        while (true) {
            IcebergVersion version = iceberg == null ? null : iceberg.refresh();
            if (iceberg != null && version != null && version.head.exists()) {
                return iceberg;
            }
            Head head = ledger.head();
            try {
                if (!head.isIceberg()) {
                    iceberg = null;
                    return ledger;
                } else if (head.handedOver() == 0) {
                    Snapshot frozen = ledger.snapshot();
                    if (frozen.version() == head.version()) {
                        handovers().toIceberg(frozen);
                    }
                } else if (iceberg == null || iceberg.born() != head.handedOver()) {
                    iceberg = handovers().open(head);
                } else if (version != null) {
                    handovers().toLedger(iceberg, version);
                } else {
                    // It is gone from its catalog. The ledger shows it as dropped, and is not changed: the config may
                    // be wrong.
                    return ledger;
                }
            } catch (CommitRefusedException e) {
                // Another process took that step.
            }
        }
    }

    /** For a commit that starts afresh. It accepts that another engine has dropped the table. */
    private synchronized Table reclaim() throws IOException {
        if (resolve().equals(ledger) && iceberg != null) {
            handovers().toLedger(iceberg, null);
        }
        return resolve();
    }

    /** A Hive table would take a dropped Iceberg table's files in its directory for rows, so their history ends here. */
    private void vacate() throws IOException {
        Head head = ledger.head();
        if (!head.exists()
                && !head.isIceberg()
                && head.definedAt() > 0
                && ledger.ledger().landmark(head.definedAt()) instanceof Handover back
                && !back.keepFiles()) {
            ledger.publish(head);
            ledger.ledger().commit(new Trim(head.version(), List.of()));
            HistoryExpiry.run(ledger);
            emptyTrash(Duration.ZERO);
        }
    }

    /** Another engine's Iceberg table of this name, or null. */
    public @Nullable Unattached find() throws IOException {
        return handovers().find();
    }

    @Override
    public Head head() throws IOException {
        return resolve().lastSeen();
    }

    @Override
    public Snapshot snapshot() throws IOException {
        while (true) {
            Table table = resolve();
            Snapshot snapshot = table.snapshot();
            if (!table.equals(ledger)
                    || !snapshot.head().exists()
                    || !snapshot.head().isIceberg()) {
                return snapshot;
            }
        }
    }

    @Override
    public Head define(Function<@Nullable TableDefinition, @Nullable TableDefinition> change) throws IOException {
        while (true) {
            Head head = head();
            TableDefinition wanted = change.apply(head.definition());
            if (wanted == null || wanted.equals(head.definition())) {
                return head;
            }
            try {
                if (!head.exists() && !wanted.isIceberg()) {
                    vacate();
                }
                Head made = (head.exists() ? current : reclaim()).define(now -> {
                    if (!Objects.equals(now, head.definition()) || lastSeen().layout() != head.layout()) {
                        throw new CommitRefusedException("the table's definition changed meanwhile");
                    }
                    return wanted;
                });
                return made.isIceberg() ? head() : made;
            } catch (CommitRefusedException lostRace) {
                // Go round again with the winner's definition.
            }
        }
    }

    @Override
    public void drop(boolean keepFiles, long base, @Nullable Edit edit) throws IOException {
        resolve().drop(keepFiles, base, edit);
        resolve();
    }

    @Override
    public void maintain() throws IOException {
        HistoryExpiry.run(this);
        for (HiveTable former : ledger.predecessors(stores)) {
            HistoryExpiry.run(former);
            new Trash(former, stores).empty();
        }
        if (resolve().equals(ledger)) {
            new Trash(ledger, stores).empty();
        } else {
            current.maintain();
        }
    }

    @Override
    public List<String> letGoOfEarlierStates() throws IOException {
        return resolve().letGoOfEarlierStates();
    }

    @Override
    public void emptyTrash(Duration grace) throws IOException {
        new Trash(ledger, stores).empty(grace);
    }

    @Override
    public void reposition(Reposition reposition) throws IOException {
        reclaim().reposition(reposition);
    }

    @Override
    public String location() {
        return current.location();
    }

    @Override
    public Store store() {
        return current.store();
    }

    @Override
    public Spellings spellings() {
        return current.spellings();
    }

    @Override
    public String id() throws IOException {
        return ledger.id();
    }

    @Override
    public long lostRaces() {
        return current.lostRaces();
    }

    @Override
    public Head lastSeen() {
        return current.lastSeen();
    }

    @Override
    public List<Entry> history(long after, long through) throws IOException {
        return current.history(after, through);
    }

    @Override
    public Timeline timeline() throws IOException {
        Table table = resolve();
        Head head = table.lastSeen();
        boolean dropped = !head.exists()
                && head.edited() != null
                && ledger.ledger().landmark(head.definedAt()) instanceof Handover;
        Timeline archived = dropped ? handovers().timelineOfDropped() : null;
        return archived == null ? table.timeline() : archived;
    }

    @Override
    public long historyBytes() throws IOException {
        return resolve().historyBytes();
    }

    @Override
    public @Nullable Loaded loaded(long version) throws IOException {
        return current.loaded(version);
    }

    @Override
    public <T> T access(Snapshot snapshot, DataFile file, Access<T> reader) throws IOException {
        return of(snapshot).access(snapshot, file, reader);
    }

    @Override
    public PendingAppend append(long layout) {
        return current.append(layout);
    }

    @Override
    public PendingRewrite rewrite(Snapshot base, Rewrite.Operation operation) {
        return of(base).rewrite(base, operation);
    }

    @Override
    public void adopt(List<TableDirectory.Found> files) throws IOException {
        resolve().adopt(files);
    }

    @Override
    public void publish(Head head) throws IOException {
        (head.isIceberg() ? current : ledger).publish(head);
    }

    @Override
    public @Nullable String otherFormat() throws IOException {
        return current.otherFormat();
    }

    @Override
    public void requireNoOrphans() throws IOException {
        current.requireNoOrphans();
    }

    @Override
    public FileIndex index(Snapshot snapshot) {
        return of(snapshot).index(snapshot);
    }

    /** A snapshot from before a handover is the ledger's, which refuses what is built on it. */
    private Table of(Snapshot snapshot) {
        return snapshot.head().isIceberg() ? current : ledger;
    }
}
