package dev.weir.ingest.landing;

import dev.weir.base.WeirException;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Payload;
import dev.weir.formats.RegistryUnavailableException;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.table.Table;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Tells which table partition a record is bound for. It commits nothing, and judges no record: its writer does. */
public final class PartitionFinder {
    private static final long REGISTRY_REST_MILLIS = 10_000;
    private static final Cursor UNTRACKED = Cursor.untracked(0);

    private final Table table;

    private final Shaper shaper;
    private @Nullable RowBatch row;
    private @Nullable String found;
    private long definedAt = -1;
    private long restUntilMillis;

    public PartitionFinder(Table table, TableFeed feed) {
        this.table = table;
        this.shaper = new Shaper(feed, feed.format().get());
    }

    /** Null for a tombstone or a bad record, and while the registry is away. */
    public @Nullable String find(ConsumerRecord<ByteBuffer, ByteBuffer> record, long nowMillis) {
        if (record.value() == null || nowMillis < restUntilMillis) {
            return null;
        }
        Head head = table.lastSeen();
        if (head.definedAt() != definedAt) {
            definedAt = head.definedAt();
            adopt(head.definition());
        }
        Payload payload = new RecordPayload(record);
        try {
            String partition = decode(record, payload);
            if (partition == null) {
                adopt(shaper.shape(row == null ? null : row.definition, List.of(payload)));
                partition = decode(record, payload);
            }
            return partition;
        } catch (RegistryUnavailableException e) {
            restUntilMillis = nowMillis + REGISTRY_REST_MILLIS;
            return null;
        } catch (BadRecordException | WeirException e) {
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void adopt(@Nullable TableDefinition definition) {
        row = definition == null
                ? null
                : shaper.rows(
                        definition, 1, rows -> found = rows.groups().get(0).partition(), true);
    }

    /** Null if the record needs more columns. */
    private @Nullable String decode(ConsumerRecord<ByteBuffer, ByteBuffer> record, Payload payload)
            throws BadRecordException, IOException {
        RowBatch batch = row;
        if (batch == null) {
            return null;
        }
        found = null;
        try {
            if (!batch.add(UNTRACKED, record, payload)) {
                return null;
            }
        } finally {
            batch.shape();
        }
        if (found == null) {
            throw new BadRecordException(BadRecordException.Kind.EXPRESSION, "a partition's expression fails");
        }
        return found;
    }
}
