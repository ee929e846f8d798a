package dev.weir.formats.change;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.json.JsonFormat;
import dev.weir.formats.schema.ColumnMatcher;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Makes rows of documents. The JSON format does the work, so that names and values follow the same rules as on any topic. */
public final class DocumentRows {
    private final RecordFormat json;

    public interface Decoder {
        /** @see RecordDecoder#decode */
        boolean decode(Document document, int row) throws BadRecordException;
    }

    public DocumentRows(FieldRules rules) {
        this.json = JsonFormat.of(rules);
    }

    public int sampleSize() {
        return json.sampleSize();
    }

    /** @see RecordFormat#widen */
    public StructType widen(StructType columns, Set<String> reserved, List<Document> sample) {
        StructType widened = columns;
        for (JsonNode schema : sample.stream().map(Document::schema).distinct().toList()) {
            widened = withFieldsOf(schema, widened, reserved);
        }
        List<Payload> payloads = new ArrayList<>();
        for (Document document : sample) {
            try {
                payloads.add(payload(document, widened));
            } catch (BadRecordException e) {
                // It becomes a dead letter when it is decoded.
            }
        }
        return json.widen(widened, reserved, payloads);
    }

    /** A record of the one field shows whether it gets a new column, and under what name. Its schema gives the type. */
    private StructType withFieldsOf(JsonNode schema, StructType columns, Set<String> reserved) {
        StructType widened = columns;
        for (JsonNode field : schema.path("fields")) {
            StructType probed = json.widen(
                    widened,
                    reserved,
                    List.of(Document.toPayload(JsonNodeFactory.instance
                            .objectNode()
                            .put(field.path("field").asText(), "x"))));
            if (probed.size() > widened.size()) {
                widened = widened.with(probed.field(widened.size()).withType(ConnectTypes.type(field)));
            }
        }
        return widened;
    }

    public Decoder decoder(Batch batch) {
        RecordDecoder decoder = json.decoder(batch);
        return new Decoder() {
            private JsonNode fitting = MissingNode.getInstance();

            @Override
            public boolean decode(Document document, int row) throws BadRecordException {
                if (!document.schema().equals(fitting)
                        && withFieldsOf(document.schema(), batch.columns, Set.of())
                                        .size()
                                > batch.columns.size()) {
                    return false;
                }
                fitting = document.schema();
                return decoder.decode(payload(document, batch.columns), row);
            }
        };
    }

    private static Payload payload(Document document, StructType columns) throws BadRecordException {
        try {
            JsonNode plain = ConnectTypes.plain(document.value(), document.schema());
            if (plain instanceof ObjectNode row && !document.schema().has("fields")) {
                for (Field column : columns.fields()) {
                    if (row.has(ColumnMatcher.spelling(column))) {
                        row.set(
                                ColumnMatcher.spelling(column),
                                ConnectTypes.plainFor(row.get(ColumnMatcher.spelling(column)), column));
                    }
                }
            }
            return Document.toPayload(plain);
        } catch (IOException | DateTimeException | ArithmeticException e) {
            throw new BadRecordException(BadRecordException.Kind.VALUE, String.valueOf(e.getMessage()));
        }
    }
}
