package dev.weir.ingest.keyed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.text.Utf8;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.json.ExtendedJson;
import dev.weir.formats.json.JsonFormat;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.formats.schema.Document;
import dev.weir.formats.schema.DocumentFormat;
import dev.weir.ingest.kafka.RecordPayload;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Finds a change's key where its row does not give it: in the old row of a delete, or in the Kafka key. */
final class RecordKeys {
    /** Debezium's header on the delete with which an update changes a key. */
    private static final String NEW_KEY = "__debezium.newkey";

    private static final Field WHOLE_KEY = new Field("key", Primitive.STRING);
    private static final String MONGO_KEY = "id";
    private static final String MONGO_ID = "_id";
    private static final Pattern NUMBER_OR_OBJECT = Pattern.compile("\"?-?\\d+\"?|\\{.*}");

    private final Keying keying;
    private final DocumentFormat json = JsonFormat.of(FieldRules.DEFAULT);

    RecordKeys(Keying keying) {
        this.keying = keying;
    }

    /** The column's value, which is of use until the next call. */
    Document find(Field column, Event event, ConsumerRecord<ByteBuffer, ByteBuffer> record, ByteHeap heap)
            throws BadRecordException {
        Document found = field(event.row(), column);
        if (found == null) {
            found = inKey(kafkaKey(record, column, heap), column);
            String extended = found == null || event.spelling() != Event.Spelling.MONGODB ? null : found.text();
            found = extended == null ? found : json.open(ExtendedJson.toPlain(extended), heap);
        }
        if (found == null) {
            throw new BadRecordException(
                    BadRecordException.Kind.VALUE,
                    "neither the record nor its Kafka key has a value for key column " + column.name());
        }
        return found;
    }

    /** MongoDB's Kafka key calls a document's {@code _id} its {@code id}, so a delete would miss a row keyed by its own. */
    void checkUnambiguous(Event event) throws BadRecordException {
        Document row = event.row();
        if (event.spelling() == Event.Spelling.MONGODB
                && keying.key().contains(MONGO_KEY)
                && row != null
                && row.field(MONGO_KEY) != null) {
            throw new BadRecordException(
                    BadRecordException.Kind.VALUE,
                    "the document has a field id, and its Kafka key has another; land it in a table with key: [_id]");
        }
    }

    /** Under the old key, rows that the source's new key tells apart would replace each other. */
    void checkStillTheKey(Event event, ConsumerRecord<ByteBuffer, ByteBuffer> record) throws BadRecordException {
        List<String> expected = keying.kafkaKey();
        if (expected == null) {
            return;
        }
        List<String> names = names(event, record);
        if (names.size() != expected.size() || !names.containsAll(expected)) {
            throw new BadRecordException(
                    BadRecordException.Kind.VALUE,
                    "the source's key is now " + names + ", and the table's is " + expected
                            + "; if that still tells rows apart, write it as the table's key, or else land the topic"
                            + " in a new table");
        }
    }

    boolean hasKey(ConsumerRecord<ByteBuffer, ByteBuffer> record) throws BadRecordException {
        return kafkaKey(record, WHOLE_KEY, new ByteHeap()) != null;
    }

    /** The key that a deleted row goes on under, if the record names one. */
    @Nullable
    Document newKey(ConsumerRecord<ByteBuffer, ByteBuffer> record, ByteHeap heap) throws BadRecordException {
        Header header = record.headers().lastHeader(NEW_KEY);
        return header == null || header.value() == null ? null : json.open(Payload.of(header.value()), heap);
    }

    /** The fields of the Kafka key, as columns; empty unless it is an object. */
    List<String> names(Event event, ConsumerRecord<ByteBuffer, ByteBuffer> record) throws BadRecordException {
        Document key = kafkaKey(record, WHOLE_KEY, new ByteHeap());
        List<String> names = key == null ? List.of() : key.names();
        Document row = event.row();
        return names.equals(List.of(MONGO_KEY))
                        && (event.spelling() == Event.Spelling.MONGODB
                                || (row != null && row.field(MONGO_KEY) == null && row.field(MONGO_ID) != null))
                ? List.of(MONGO_ID)
                : names.stream().map(ColumnNames::legal).toList();
    }

    static @Nullable Document field(@Nullable Document row, Field column) throws BadRecordException {
        if (row == null) {
            return null;
        }
        Document found = row.field(column.spelling());
        for (String name : found == null ? row.names() : List.<String>of()) {
            found = found == null && ColumnNames.legal(name).equals(column.name()) ? row.field(name) : found;
        }
        return found;
    }

    private @Nullable Document inKey(@Nullable Document key, Field column) throws BadRecordException {
        Document found = field(key, column);
        if (found != null || key == null || keying.key().size() > 1) {
            return found;
        }
        // An Avro key that is no record is read as one with the field "value".
        String only = column.name().equals(MONGO_ID) ? MONGO_KEY : "value";
        return !key.isObject() ? key : key.names().equals(List.of(only)) ? key.field(only) : null;
    }

    private @Nullable Document kafkaKey(ConsumerRecord<ByteBuffer, ByteBuffer> record, Field column, ByteHeap heap)
            throws BadRecordException {
        byte[] bytes = RecordPayload.bytes(record.key());
        if (bytes == null || bytes.length == 0) {
            return null;
        }
        // Schema ids start at 1, so five zero bytes begin a long.
        boolean framed = bytes[0] == 0
                && bytes.length > 5
                && !(bytes.length == Long.BYTES && ByteBuffer.wrap(bytes).getInt(1) == 0);
        KeyPayload payload = new KeyPayload(bytes, record);
        if (keying.framedKeys() != null && (framed || payload.hasSchemaHeader())) {
            return keying.framedKeys().open(payload, heap);
        }
        if (column.type().isInteger()
                && (bytes.length == Long.BYTES || bytes.length == Integer.BYTES)
                && !NUMBER_OR_OBJECT.matcher(new String(bytes, ISO_8859_1)).matches()) {
            return json.open(Payload.of(new BigInteger(bytes).toString().getBytes(UTF_8)), heap);
        }
        if (bytes[0] == '{' || bytes[0] == '"' || (framed && bytes[5] == '{')) {
            return json.open(Payload.of(bytes), heap);
        }
        if (bytes[0] == 0 || !Utf8.isValid(bytes, 0, bytes.length)) {
            throw new BadRecordException(
                    BadRecordException.Kind.VALUE,
                    "the Kafka key is not text or JSON; if it is a binary integer, declare " + column.name()
                            + " under columns, and if Avro, set registry.url");
        }
        char[] escaped = JsonStringEncoder.getInstance().quoteAsString(new String(bytes, UTF_8));
        return json.open(Payload.of(('"' + new String(escaped) + '"').getBytes(UTF_8)), heap);
    }
}
