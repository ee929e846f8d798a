package dev.weir.formats.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.OptionElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import dev.weir.columnar.type.DataType;
import dev.weir.formats.protobuf.ProtoField.Label;
import dev.weir.formats.value.LogicalType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns .proto text into message types. Only types are resolved, so an import that holds options may be absent. */
final class ProtoLinker {
    private static final Pattern MAP = Pattern.compile("map<\\s*(\\w+)\\s*,\\s*([\\w.]+)\\s*>");
    private static final int MAX_FILES = 1_000;

    /** Files that registries know without a reference, and that the jars of ProtoWire and of Google's common types have. */
    private static final Pattern BUILT_IN = Pattern.compile(
            "google/(protobuf/(any|duration|empty|field_mask|struct|timestamp|wrappers)|type/\\w+)\\.proto");

    private static final String DECIMAL = "syntax='proto3'; package confluent.type;"
            + " message Decimal { bytes value=1; uint32 precision=2; int32 scale=3; }";

    private final Function<String, @Nullable String> imports;
    private final Set<String> loaded = new HashSet<>();
    private final Map<String, Map<Integer, String>> enums = new HashMap<>();
    private final List<Runnable> pending = new ArrayList<>();

    final Map<String, ProtoMessage> messages = new LinkedHashMap<>();

    /** @param imports the text of an imported path */
    ProtoLinker(Function<String, @Nullable String> imports) {
        this.imports = imports;
    }

    /** The file's top-level messages. A mistake in it is an unchecked exception, as it is from ProtoWire's parser. */
    List<ProtoMessage> link(String name, String text) {
        List<ProtoMessage> top = load(name, text);
        pending.forEach(Runnable::run);
        return top;
    }

    private List<ProtoMessage> load(String name, String text) {
        ProtoFileElement file = ProtoParser.Companion.parse(Location.get(name), text);
        List<ProtoMessage> top = declare(
                file.getTypes(), requireNonNullElse(file.getPackageName(), ""), file.getSyntax() == Syntax.PROTO_3);
        for (List<String> paths : List.of(file.getImports(), file.getPublicImports(), file.getWeakImports())) {
            for (String path : paths) {
                String imported = loaded.size() < MAX_FILES && loaded.add(path) ? find(path) : null;
                if (imported != null) {
                    load(path, imported);
                }
            }
        }
        return top;
    }

    private @Nullable String find(String path) {
        try (InputStream in =
                BUILT_IN.matcher(path).matches() ? ProtoLinker.class.getResourceAsStream("/" + path) : null) {
            if (in != null) {
                return new String(in.readAllBytes(), UTF_8);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (path.equals("confluent/type/decimal.proto")) {
            return DECIMAL;
        }
        return path.startsWith("google/protobuf/descriptor") ? null : imports.apply(path);
    }

    private List<ProtoMessage> declare(List<TypeElement> types, String scope, boolean proto3) {
        List<ProtoMessage> declared = new ArrayList<>();
        for (TypeElement type : types) {
            String name = scope.isEmpty() ? type.getName() : scope + "." + type.getName();
            if (type instanceof EnumElement constants) {
                Map<Integer, String> symbols = new LinkedHashMap<>();
                constants
                        .getConstants()
                        .forEach(constant -> symbols.putIfAbsent(constant.getTag(), constant.getName()));
                enums.put(name, symbols);
            } else if (type instanceof MessageElement element && !messages.containsKey(name)) {
                ProtoMessage message = new ProtoMessage(name, element.getReserveds());
                message.isEntry = element.getFields().size() == 2
                        && element.getOptions().stream()
                                .anyMatch(option ->
                                        option.getName().equals("map_entry") && "true".equals(option.getValue()));
                messages.put(name, message);
                declared.add(message);
                List<ProtoMessage> inner = declare(element.getNestedTypes(), name, proto3);
                pending.add(() -> define(message, element, inner, proto3));
            }
        }
        return declared;
    }

    private void define(ProtoMessage message, MessageElement element, List<ProtoMessage> inner, boolean proto3) {
        if (!element.getGroups().isEmpty()) {
            throw new IllegalArgumentException(message.fullName + " has a group, which Weir does not read");
        }
        Comparator<Location> inFileOrder =
                Comparator.comparingInt(Location::getLine).thenComparingInt(Location::getColumn);
        Map<Location, ProtoField> fields = new TreeMap<>(inFileOrder);
        Map<Location, ProtoMessage> nested = new TreeMap<>(inFileOrder);
        Iterator<ProtoMessage> next = inner.iterator();
        element.getNestedTypes().stream()
                .filter(MessageElement.class::isInstance)
                .forEach(type -> nested.put(type.getLocation(), next.next()));
        for (FieldElement field : element.getFields()) {
            Matcher map = MAP.matcher(field.getType());
            if (map.matches()) {
                ProtoMessage entry = new ProtoMessage(message.fullName + "." + field.getName(), List.of());
                entry.isEntry = true;
                entry.add(field("key", 1, Label.IMPLICIT, map.group(1), message, null, null));
                entry.add(field("value", 2, Label.IMPLICIT, map.group(2), message, null, null));
                nested.put(field.getLocation(), entry);
                fields.put(field.getLocation(), ProtoField.map(field.getName(), field.getTag(), entry));
            } else {
                Label label = field.getLabel() == com.squareup.wire.schema.Field.Label.REPEATED
                        ? Label.REPEATED
                        : field.getLabel() == null && proto3 ? Label.IMPLICIT : Label.OPTIONAL;
                fields.put(field.getLocation(), field(field, label, message, null));
            }
        }
        for (OneOfElement oneOf : element.getOneOfs()) {
            for (FieldElement field : oneOf.getFields()) {
                fields.put(field.getLocation(), field(field, Label.OPTIONAL, message, oneOf.getName()));
            }
        }
        fields.values().forEach(message::add);
        message.nested.addAll(nested.values());
        message.written.addAll(inner);
    }

    /** Connect's converter states a decimal's size among the parameters of the option {@code confluent.field_meta}. */
    private static @Nullable DataType decimalOf(FieldElement field) {
        Map<String, String> parameters = new HashMap<>();
        field.getOptions().forEach(option -> addParameters(option.getValue(), parameters));
        String precision = parameters.get("precision");
        LogicalType decimal = precision == null || !parameters.containsKey("scale")
                ? null
                : LogicalType.ofConnect(
                        "org.apache.kafka.connect.data.Decimal",
                        Map.of("connect.decimal.precision", precision, "scale", parameters.get("scale")));
        return decimal == null ? null : decimal.type();
    }

    private static void addParameters(@Nullable Object option, Map<String, String> parameters) {
        if (option instanceof Map<?, ?> map && map.containsKey("key")) {
            parameters.put(String.valueOf(map.get("key")), String.valueOf(map.get("value")));
        } else if (option instanceof Map<?, ?> map) {
            addParameters(map.get("params"), parameters);
        } else if (option instanceof List<?> list) {
            list.forEach(each -> addParameters(each, parameters));
        } else if (option instanceof OptionElement nested) {
            addParameters(nested.getValue(), parameters);
        }
    }

    private ProtoField field(FieldElement field, Label label, ProtoMessage owner, @Nullable String oneOf) {
        return field(field.getName(), field.getTag(), label, field.getType(), owner, oneOf, decimalOf(field));
    }

    private ProtoField field(
            String name,
            int number,
            Label label,
            String type,
            ProtoMessage owner,
            @Nullable String oneOf,
            @Nullable DataType decimal) {
        ProtoKind scalar = ProtoKind.ofScalar(type);
        if (scalar != null) {
            return new ProtoField(name, number, label, scalar, null, Map.of(), oneOf, null);
        }
        // The innermost scope that has the name wins.
        String scope = type.startsWith(".") ? "" : owner.fullName + ".";
        while (true) {
            String candidate = scope + type.substring(type.startsWith(".") ? 1 : 0);
            Map<Integer, String> symbols = enums.get(candidate);
            if (symbols != null) {
                return new ProtoField(name, number, label, ProtoKind.ENUM, null, symbols, oneOf, null);
            }
            ProtoMessage message = messages.get(candidate);
            if (message != null) {
                // A registry spells a map out, as repeated entries, unless it normalises the schema.
                Label own = label == Label.IMPLICIT
                        ? Label.OPTIONAL
                        : label == Label.REPEATED && message.isEntry ? Label.MAP : label;
                return new ProtoField(name, number, own, ProtoKind.MESSAGE, message, Map.of(), oneOf, decimal);
            }
            if (scope.isEmpty()) {
                throw new IllegalArgumentException("type " + type + " of " + owner.fullName + "." + name
                        + " is in none of " + new TreeSet<>(loaded));
            }
            scope = scope.substring(0, scope.lastIndexOf('.', scope.length() - 2) + 1);
        }
    }
}
