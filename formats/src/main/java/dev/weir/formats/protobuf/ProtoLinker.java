package dev.weir.formats.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import dev.weir.formats.protobuf.ProtoField.Label;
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

    /** Types that registries know without a reference, besides those that Wire's jar has. */
    private static final Map<String, String> BUILT_IN = Map.of(
            "google/type/date.proto",
                    "syntax='proto3'; package google.type; message Date { int32 year=1; int32 month=2; int32 day=3; }",
            "google/type/timeofday.proto",
                    "syntax='proto3'; package google.type; message TimeOfDay {"
                            + " int32 hours=1; int32 minutes=2; int32 seconds=3; int32 nanos=4; }",
            "google/type/money.proto",
                    "syntax='proto3'; package google.type; message Money { string currency_code=1; int64 units=2; int32 nanos=3; }",
            "google/type/latlng.proto",
                    "syntax='proto3'; package google.type; message LatLng { double latitude=1; double longitude=2; }");

    private final Function<String, @Nullable String> imports;
    private final Set<String> loaded = new HashSet<>();
    private final Map<String, Map<Integer, String>> enums = new HashMap<>();
    private final List<Runnable> pending = new ArrayList<>();

    final Map<String, ProtoMessage> messages = new LinkedHashMap<>();

    /** @param imports the text of an imported path */
    ProtoLinker(Function<String, @Nullable String> imports) {
        this.imports = imports;
    }

    /** The file's top-level messages. A mistake in it is an unchecked exception, as it is from Wire's parser. */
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
        if (path.matches("google/protobuf/(any|duration|empty|field_mask|struct|timestamp|wrappers)\\.proto")) {
            try (InputStream in = requireNonNull(ProtoParser.class.getResourceAsStream("/" + path))) {
                return new String(in.readAllBytes(), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return BUILT_IN.containsKey(path)
                ? BUILT_IN.get(path)
                : path.startsWith("google/protobuf/descriptor") ? null : imports.apply(path);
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
                entry.add(field("key", 1, Label.IMPLICIT, map.group(1), message, null));
                entry.add(field("value", 2, Label.IMPLICIT, map.group(2), message, null));
                nested.put(field.getLocation(), entry);
                fields.put(
                        field.getLocation(),
                        new ProtoField(
                                field.getName(), field.getTag(), Label.MAP, ProtoKind.MESSAGE, entry, Map.of(), null));
            } else {
                Label label = field.getLabel() == com.squareup.wire.schema.Field.Label.REPEATED
                        ? Label.REPEATED
                        : field.getLabel() == null && proto3 ? Label.IMPLICIT : Label.OPTIONAL;
                fields.put(
                        field.getLocation(),
                        field(field.getName(), field.getTag(), label, field.getType(), message, null));
            }
        }
        for (OneOfElement oneOf : element.getOneOfs()) {
            for (FieldElement field : oneOf.getFields()) {
                fields.put(
                        field.getLocation(),
                        field(
                                field.getName(),
                                field.getTag(),
                                Label.OPTIONAL,
                                field.getType(),
                                message,
                                oneOf.getName()));
            }
        }
        fields.values().forEach(message::add);
        message.nested.addAll(nested.values());
    }

    private ProtoField field(
            String name, int number, Label label, String type, ProtoMessage owner, @Nullable String oneOf) {
        ProtoKind scalar = ProtoKind.ofScalar(type);
        if (scalar != null) {
            return new ProtoField(name, number, label, scalar, null, Map.of(), oneOf);
        }
        // The innermost scope that has the name wins.
        String scope = type.startsWith(".") ? "" : owner.fullName + ".";
        while (true) {
            String candidate = scope + type.substring(type.startsWith(".") ? 1 : 0);
            Map<Integer, String> symbols = enums.get(candidate);
            if (symbols != null) {
                return new ProtoField(name, number, label, ProtoKind.ENUM, null, symbols, oneOf);
            }
            if (messages.containsKey(candidate)) {
                Label own = label == Label.IMPLICIT ? Label.OPTIONAL : label;
                return new ProtoField(name, number, own, ProtoKind.MESSAGE, messages.get(candidate), Map.of(), oneOf);
            }
            if (scope.isEmpty()) {
                throw new IllegalArgumentException("type " + type + " of " + owner.fullName + "." + name
                        + " is in none of " + new TreeSet<>(loaded));
            }
            scope = scope.substring(0, scope.lastIndexOf('.', scope.length() - 2) + 1);
        }
    }
}
