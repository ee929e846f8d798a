package dev.weir.ingest.landing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Payload;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.partition.Partitioner;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What would become of some records, with nothing written. */
public final class Rehearsal implements RowMaker.Outcomes {
    private static final int SHOWN = 3;
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    /** @param rows the first few, each an object of its columns */
    public record Findings(String summary, List<JsonNode> rows) {}

    private final boolean withholds;
    private final List<JsonNode> shown = new ArrayList<>();
    private int filtered;
    private int failed;
    private String reason = "";

    private Rehearsal(boolean withholds) {
        this.withholds = withholds;
    }

    /** @throws WeirException if the table would stop, or most of the records fail */
    public static Findings of(
            TableFeed feed, @Nullable TableDefinition current, List<Payload> sample, CatalogLimits limits)
            throws IOException {
        Shaper shaper = new Shaper(feed, feed.format().get());
        TableDefinition definition = shaper.shape(current, sample);
        if (definition != null) {
            limits.check(definition);
        }
        if (sample.isEmpty()) {
            return new Findings("no records yet", List.of());
        }
        Rehearsal rehearsal = new Rehearsal(feed.shaping().withholds());
        rehearsal.run(shaper, definition, sample);
        String failures = rehearsal.failed + " of " + sample.size()
                + " sampled records would be dead letters, the last because " + rehearsal.reason;
        if ((definition == null && shaper.awaited() == null) || rehearsal.failed > sample.size() / 2) {
            throw new WeirException(failures);
        }
        if (definition == null || shaper.awaited() != null) {
            return new Findings(
                    "no sampled record matches where, and the first that does must settle this: " + shaper.awaited(),
                    List.of());
        }
        Set<String> unseen = shaper.unseen(definition);
        return new Findings(
                Text.count(definition.columns().size(), "column") + "; "
                        + (rehearsal.failed == 0 ? Text.count(sample.size(), "sampled record") + " fit" : failures)
                        + (feed.shaping().filters() ? "; where filters out " + rehearsal.filtered : "")
                        + (unseen.isEmpty() ? "" : "; none has a value for " + String.join(", ", unseen))
                        + ExcludedParts.nearMisses(
                                        definition.columns(), feed.shaping().rules())
                                .stream()
                                .map(miss -> "; " + miss)
                                .collect(Collectors.joining()),
                rehearsal.shown);
    }

    private void run(Shaper shaper, @Nullable TableDefinition definition, List<Payload> sample) throws IOException {
        RowBatch rows = definition == null ? null : shaper.rows(definition, Batch.MAX_ROWS, this);
        for (Payload payload : sample) {
            try {
                if (rows == null) {
                    throw shaper.explain(payload, false);
                }
                // One that needs another column would get it when its turn came.
                rows.add(Cursor.untracked(0), ((RecordPayload) payload).record(), payload);
            } catch (BadRecordException e) {
                if (shaper.dropsAnyway(((RecordPayload) payload).record(), e)) {
                    filtered++;
                } else {
                    fail(shaper.reason(e));
                }
            }
            if (rows != null && (rows.isFull() || rows.isOverfull())) {
                rows.shape();
            }
        }
        if (rows != null) {
            rows.shape();
        }
    }

    @Override
    public void rows(Rows rows) {
        BitSet refused = new BitSet();
        for (Partitioner.Group group : rows.groups()) {
            for (int i = group.from(); group.refusal() != null && i < group.to(); i++) {
                refused.set(group.rows()[i]);
                fail(group.refusal());
            }
        }
        Batch all = rows.batch().select(rows.definition().columns());
        int operation = ChangeTable.is(rows.definition()) ? all.columns.indexOf(ChangeTable.OPERATION) : -1;
        Batch visible = operation < 0 ? all : all.select(ChangeTable.rowColumns(all.columns));
        for (int i = 0; i < rows.selection().count && shown.size() < SHOWN; i++) {
            int row = rows.selection().rows[i];
            if (!refused.get(row)
                    && (operation < 0
                            || ChangeTable.Operation.UPSERT
                                    .name()
                                    .equals(JavaValues.get(all.vectors[operation], row)))) {
                shown.add(json(JavaValues.row(visible, row), visible.columns));
            }
        }
    }

    private static JsonNode json(@Nullable Object value, DataType type) {
        if (type instanceof ArrayType array && value instanceof List<?> elements) {
            ArrayNode all = JSON.arrayNode();
            elements.forEach(element -> all.add(json(element, array.element())));
            return all;
        }
        ObjectNode members = JSON.objectNode();
        if (type instanceof MapType map && value instanceof Map<?, ?> entries) {
            entries.forEach((key, entry) -> members.set(json(key, map.key()).asText(), json(entry, map.value())));
            return members;
        }
        if (type instanceof StructType struct && value instanceof List<?> fields) {
            for (int i = 0; i < struct.size(); i++) {
                members.set(
                        struct.field(i).name(),
                        json(fields.get(i), struct.field(i).type()));
            }
            return members;
        }
        if (value instanceof byte[] bytes) {
            return JSON.binaryNode(bytes);
        }
        if (value instanceof BigDecimal number) {
            return JSON.textNode(number.toPlainString());
        }
        return value == null
                ? JSON.nullNode()
                : value instanceof Number || value instanceof Boolean
                        ? JSON.pojoNode(value)
                        : JSON.textNode(value.toString());
    }

    private void fail(String why) {
        failed++;
        reason = why;
    }

    @Override
    public void filtered(Cursor[] cursors, long[] offsets, Selection records) {
        filtered += records.count;
    }

    @Override
    public void unmatched(int changes) {
        filtered += changes;
    }

    @Override
    public void failed(Cursor cursor, ConsumerRecord<ByteBuffer, ByteBuffer> record, RowMaker.Failure failure) {
        fail(failure.reason(withholds));
    }
}
