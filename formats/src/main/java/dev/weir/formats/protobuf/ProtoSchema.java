package dev.weir.formats.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.text.Utf8;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Payload;
import dev.weir.formats.binary.BinaryCursor;
import dev.weir.formats.binary.BinaryDocument;
import dev.weir.formats.binary.BinarySchema;
import dev.weir.formats.registry.Framing;
import dev.weir.formats.registry.IdHeader;
import dev.weir.formats.schema.Document;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A .proto file. Which of its messages a record is can be said by a header or a name before the fields (Apicurio), by
 * indexes before the fields (Confluent), or by the user; failing those it is the first.
 */
final class ProtoSchema extends BinarySchema {
    private static final int NAME_TAG = 1 << 3 | ProtoWire.DELIMITED;

    private final List<ProtoMessage> top;
    /** By full name, and by the shorter ones that Apicurio and people use. */
    private final Map<String, ProtoMessage> byName = new HashMap<>();

    private final @Nullable ProtoMessage chosen;
    private final boolean registered;

    /**
     * @param registered whether the text is a registry's, and so the one that serializers count messages in
     * @param message the user's choice
     */
    ProtoSchema(
            String name,
            String text,
            boolean registered,
            Function<String, @Nullable String> imports,
            @Nullable String message)
            throws BadRecordException {
        this.registered = registered;
        ProtoLinker linker = new ProtoLinker(imports);
        try {
            top = linker.link(name, text);
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw problem("is not a Protobuf schema: "
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
        byName.putAll(linker.messages);
        Stream.concat(top.stream(), linker.messages.values().stream())
                .forEach(each -> byName.putIfAbsent(each.fullName.substring(each.fullName.lastIndexOf('.') + 1), each));
        chosen = message == null ? null : byName.get(message);
        if (top.isEmpty() || (message != null && chosen == null)) {
            throw problem("has no message"
                    + (message == null
                            ? ""
                            : " " + message + ", but "
                                    + top.stream().map(each -> each.fullName).toList()));
        }
    }

    @Override
    protected @Nullable BinaryDocument blank() {
        return chosen == null && top.size() > 1
                ? null
                : new ProtoDocument(new BinaryCursor(), requireNonNullElse(chosen, top.get(0)));
    }

    @Override
    protected Document open(Payload payload, int prefixBytes, BinaryCursor in) throws BadRecordException {
        ProtoMessage message = message(payload, prefixBytes, in);
        return new ProtoDocument(in, message);
    }

    @Override
    protected void skip(Payload payload, int prefixBytes, BinaryCursor in) throws BadRecordException {
        message(payload, prefixBytes, in).skip(in, 1);
    }

    private ProtoMessage message(Payload payload, int prefixBytes, BinaryCursor in) throws BadRecordException {
        ProtoMessage named = leadingName(in);
        if (named == null && prefixBytes == Framing.CONFLUENT.bytes) {
            named = indexed(in);
        } else if (named == null && prefixBytes == 0 && payload.header(IdHeader.NAME) != null) {
            BinaryCursor indexes = new BinaryCursor();
            indexes.start(Payload.of(IdHeader.rest(requireNonNull(payload.header(IdHeader.NAME)))), 0, new ByteHeap(0));
            named = indexes.at == indexes.end ? null : indexed(indexes);
        } else if (named == null && (top.size() > 1 || !top.get(0).nested.isEmpty())) {
            named = inHeader(payload);
        }
        if (named != null && chosen != null && !named.equals(chosen)) {
            throw problem("the record is a " + named.fullName + ", and `message` is " + chosen.fullName);
        }
        return named != null ? named : requireNonNullElse(chosen, top.get(0));
    }

    /** A delimited message whose one field is the name. */
    private @Nullable ProtoMessage leadingName(BinaryCursor in) {
        int length = in.bytes[in.at] - 2;
        if (length < 1
                || length + 3 > in.end - in.at
                || in.bytes[in.at + 1] != NAME_TAG
                || in.bytes[in.at + 2] != length) {
            return null;
        }
        ProtoMessage message = byName.get(new String(in.bytes, in.at + 3, length, UTF_8));
        in.at += message == null ? 0 : length + 3;
        return message;
    }

    /**
     * A count and that many indexes, each into the messages inside the last. No indexes stand for one zero. Whether a map's
     * entry type counts depends on whether the producer's text spelt it out, as a compiled descriptor does.
     */
    private ProtoMessage indexed(BinaryCursor in) throws BadRecordException {
        long count = in.zigzag();
        ProtoMessage written = top.get(0);
        ProtoMessage compiled = written;
        for (long i = 0; i != count && (written != null || compiled != null); i++) {
            long index = in.zigzag();
            written = written == null ? null : at(i == 0 ? top : written.written, index);
            compiled = compiled == null ? null : at(i == 0 ? top : compiled.nested, index);
        }
        ProtoMessage likely = registered ? written : compiled;
        ProtoMessage other = registered ? compiled : written;
        ProtoMessage message = likely == null || (other != null && other.equals(chosen)) ? other : likely;
        if (message == null) {
            throw in.malformed("it names a message that the schema lacks");
        }
        return message;
    }

    private static @Nullable ProtoMessage at(List<ProtoMessage> among, long index) {
        return index < 0 || index >= among.size() || among.get((int) index).isEntry ? null : among.get((int) index);
    }

    private @Nullable ProtoMessage inHeader(Payload payload) throws BadRecordException {
        byte[] header = payload.header("apicurio.protobuf.type");
        if (header == null) {
            return null;
        }
        ProtoMessage message = byName.get(new String(header, UTF_8));
        if (message == null) {
            throw problem("the record is a " + Utf8.excerpt(header, 0, header.length) + ", which the schema lacks");
        }
        return message;
    }

    @Override
    public boolean explains(Payload payload, int prefixBytes) {
        // Any run of whole fields is a message, so a longer prefix must prove itself by the zeros of a small id.
        return (prefixBytes != Framing.APICURIO.bytes || Words.getInt(payload.array(), payload.offset() + 1) == 0)
                && super.explains(payload, prefixBytes);
    }

    private static BadRecordException problem(String text) {
        return new BadRecordException(BadRecordException.Kind.SCHEMA, text);
    }
}
