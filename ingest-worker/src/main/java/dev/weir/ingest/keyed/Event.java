package dev.weir.ingest.keyed;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.change.Document;
import dev.weir.table.definition.ChangeTable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    private static final Pattern BINLOG = Pattern.compile(".*\\.(\\d{1,18})");
    private static final Pattern LAST_COMMIT = Pattern.compile("\\[\"(\\d{1,18})\"");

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
            Matcher lastCommit = LAST_COMMIT.matcher(source.path("sequence").asText());
            return new Event(
                    operation,
                    known,
                    lastCommit.lookingAt() ? Math.max(lsn, Long.parseLong(lastCommit.group(1))) : lsn,
                    value.path("op").asText().equals("r") ? 0 : lsn);
        }
        Matcher file = BINLOG.matcher(source.path("file").asText());
        if (file.matches() && source.path("pos").isIntegralNumber()) {
            long binlog = Long.parseLong(file.group(1));
            if (binlog > Long.MAX_VALUE >> BINLOG_OFFSET_BITS) {
                throw new BadRecordException(
                        BadRecordException.Kind.VALUE,
                        "binlog file " + binlog
                                + " is past the last that Weir can order; order by a version column, in a new table");
            }
            return new Event(
                    operation,
                    known,
                    (binlog << BINLOG_OFFSET_BITS) + source.get("pos").longValue(),
                    source.path("row").asLong());
        }
        return new Event(operation, known, null, 0);
    }
}
