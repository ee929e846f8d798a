package dev.weir.ingest.keyed;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.change.Document;
import dev.weir.table.definition.ChangeTable;
import org.jspecify.annotations.Nullable;

/**
 * What one record asks for.
 *
 * @param row the row after an upsert or before a delete, if an envelope has one
 * @param position the source's, or null
 * @param step orders the changes at one position
 */
record Event(
        ChangeTable.Operation operation,
        @Nullable Document row,
        @Nullable Long position,
        long step) {
    private static final int BINLOG_OFFSET_BITS = 40;

    static Event ofDebezium(Document envelope) throws BadRecordException {
        JsonNode value = envelope.value();
        ChangeTable.Operation operation = switch (value.path("op").asText()) {
            case "c", "r", "u" -> ChangeTable.Operation.UPSERT;
            case "d" -> ChangeTable.Operation.DELETE;
            case "t" -> ChangeTable.Operation.TRUNCATE;
            case "m" -> ChangeTable.Operation.NONE;
            default -> {
                if (envelope.isNull()) {
                    yield ChangeTable.Operation.NONE;
                }
                throw new BadRecordException(
                        BadRecordException.Kind.VALUE,
                        "it has no op of c, r, u, d or t, so it is not a Debezium event; if the connector unwraps its events, remove envelope");
            }
        };
        Document row = envelope.field(operation == ChangeTable.Operation.UPSERT ? "after" : "before");
        if (operation == ChangeTable.Operation.UPSERT && !row.value().isObject()) {
            throw new BadRecordException(BadRecordException.Kind.VALUE, "the event has no row under after");
        }
        Document known = row.value().isObject() ? row : null;
        JsonNode source = value.path("source");
        if (source.path("lsn").isIntegralNumber()) {
            // A long transaction writes below the position of a snapshot that it commits after. The last commit before
            // its own is not below it.
            long lsn = source.get("lsn").longValue();
            String lastCommit = source.path("sequence").asText().replaceFirst("^\\[\"(\\d{1,18})\".*|.*", "$1");
            return new Event(
                    operation,
                    known,
                    lastCommit.isEmpty() ? lsn : Math.max(lsn, Long.parseLong(lastCommit)),
                    value.path("op").asText().equals("r") ? 0 : lsn);
        }
        String binlog = source.path("file").asText().replaceFirst("^.*\\.0*(\\d{1,6})$|.*", "$1");
        if (!binlog.isEmpty() && source.path("pos").isIntegralNumber()) {
            return new Event(
                    operation,
                    known,
                    (Long.parseLong(binlog) << BINLOG_OFFSET_BITS)
                            + source.get("pos").longValue(),
                    source.path("row").asLong());
        }
        return new Event(operation, known, null, 0);
    }
}
