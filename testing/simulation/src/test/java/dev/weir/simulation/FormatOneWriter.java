package dev.weir.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.table.HiveTable;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.Fence;
import dev.weir.table.ledger.LedgerJson;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;

/** Commits as a build does that knows only format 1: it takes the first free number for the ledger's end. */
final class FormatOneWriter {
    private final HiveTable table;
    private final History history;
    private long version = 1;

    FormatOneWriter(HiveTable table, History history) {
        this.table = table;
        this.history = history;
    }

    void commit() throws IOException {
        Store store = table.store();
        Entry last = read(version);
        for (Entry next = read(version + 1); next != null; next = read(version + 1)) {
            version++;
        }
        if (last != null && store.stat(path(version)) != null) {
            // It is frozen after its last look.
            table.environment()
                    .sleep(Duration.ofMillis(table.environment().random().nextLong(Faults.UNBOUNDED)));
            String id = table.environment().uniqueId();
            Entry fence =
                    new Entry(LedgerJson.FORMAT, last.table(), version + 1, id, table.nowMillis(), new Fence(0), null);
            if (store.createIfAbsent(path(version + 1), LedgerJson.write(fence))) {
                history.checkIsCommit(id);
            }
        }
    }

    private Entry read(long number) throws IOException {
        byte[] bytes = table.store().read(path(number));
        if (bytes != null && !new String(bytes, UTF_8).startsWith("{\"format\":1,")) {
            throw new IOException("upgrade Weir");
        }
        return bytes == null ? null : LedgerJson.read(bytes, Entry.class, path(number));
    }

    private String path(long number) {
        return table.layout().ledger() + String.format(Locale.ROOT, "/%020d.json", number);
    }
}
