package dev.weir.table.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A definition in the ledger. A struct is a list of fields, and a leaf type is its Hive name. */
final class DefinitionJson {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private DefinitionJson() {}

    static JsonNode write(TableDefinition definition) {
        ObjectNode node = NODES.objectNode();
        node.set("columns", writeType(definition.columns()));
        ObjectNode keys = node.putObject("partitionBy");
        definition.partitionBy().forEach(key -> keys.put(key.name(), key.expression()));
        node.put("timeZone", definition.timeZone().getId());
        ObjectNode properties = node.putObject("properties");
        new TreeMap<>(definition.properties()).forEach(properties::put);
        return node;
    }

    static TableDefinition read(JsonNode node) {
        List<PartitionKey> keys = new ArrayList<>();
        node.path("partitionBy").forEachEntry((name, value) -> keys.add(PartitionKey.parse(name, value.asText())));
        Map<String, String> properties = new TreeMap<>();
        node.path("properties").forEachEntry((name, value) -> properties.put(name, value.asText()));
        return new TableDefinition(
                (StructType) readType(node.path("columns")),
                keys,
                ZoneId.of(node.path("timeZone").asText()),
                properties);
    }

    private static JsonNode writeType(DataType type) {
        if (type instanceof StructType struct) {
            ArrayNode fields = NODES.arrayNode();
            for (Field field : struct.fields()) {
                ObjectNode node = fields.addObject().put("name", field.name());
                node.set("type", writeType(field.type()));
                if (!field.source().equals(field.name())) {
                    node.put("source", field.source());
                }
            }
            return fields;
        }
        if (type instanceof ArrayType array) {
            return NODES.objectNode().set("element", writeType(array.element()));
        }
        if (type instanceof MapType map) {
            return NODES.objectNode().put("key", map.key().toString()).set("value", writeType(map.value()));
        }
        return NODES.textNode(type.toString());
    }

    private static DataType readType(JsonNode node) {
        if (node.isArray()) {
            List<Field> fields = new ArrayList<>();
            for (JsonNode field : node) {
                String name = field.path("name").asText();
                fields.add(new Field(
                        name, readType(field.path("type")), field.path("source").asText(name)));
            }
            return new StructType(fields);
        }
        if (node.has("element")) {
            return new ArrayType(readType(node.path("element")));
        }
        if (node.has("key")) {
            return new MapType(readType(node.path("key")), readType(node.path("value")));
        }
        return DataType.parse(node.asText());
    }
}
