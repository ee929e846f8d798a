package dev.weir.table.partition;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.StructType;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sorts a batch's rows into partitions. A path is built once, and a row then costs one table look-up per key. */
public final class Partitioner {
    private static final int MAX_REMEMBERED = 200_000;

    /**
     * The rows {@code rows[from]} to {@code rows[to - 1]}, ascending, which are valid until the next split.
     *
     * @param refusal if not null, why these rows can have no partition
     */
    public record Group(String partition, @Nullable String refusal, int[] rows, int from, int to) {}

    private final TableDefinition definition;
    private final List<KeyValues> values = new ArrayList<>();

    // Paths and their prefixes form a tree, whose root is node 0.
    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, Integer> nodeByPath = new HashMap<>();
    private ChildTable children = new ChildTable();

    private int[] nodeOfRow = new int[0];
    private int[] rows = new int[0];

    private static final class Node {
        final String path;
        final @Nullable String refusal;
        int nullChild;
        int cursor;

        Node(String path, @Nullable String refusal) {
            this.path = path;
            this.refusal = refusal;
        }
    }

    public Partitioner(TableDefinition definition) {
        this.definition = definition;
        forget();
    }

    /** The vector that a key reads. */
    public static LeafVector source(Batch batch, PartitionKey key) {
        StructType type = batch.columns;
        Vector[] fields = batch.vectors;
        for (String name : key.columnPath()) {
            Vector vector = fields[type.indexOf(name)];
            if (vector instanceof LeafVector leaf) {
                return leaf;
            }
            type = (StructType) vector.type;
            fields = ((StructVector) vector).fields;
        }
        throw new IllegalArgumentException(key + " does not read a leaf");
    }

    /** The batch has every column that the keys read. */
    public List<Group> split(Batch batch) {
        return split(
                batch,
                batch.size <= Batch.MAX_ROWS
                        ? Batch.ALL_ROWS
                        : IntStream.range(0, batch.size).toArray(),
                batch.size);
    }

    /** Only the first {@code count} rows of a selection, which is in order. */
    public List<Group> split(Batch batch, int[] selection, int count) {
        if (children.size() > MAX_REMEMBERED) {
            forget();
        }
        if (rows.length < count) {
            rows = new int[batch.capacity];
            nodeOfRow = new int[batch.capacity];
        }
        Arrays.fill(nodeOfRow, 0, count, 0);
        for (int level = 0; level < values.size(); level++) {
            PartitionKey key = definition.partitionBy().get(level);
            descend(key.name(), values.get(level), source(batch, key), selection, count);
        }
        return group(selection, count);
    }

    private void descend(String name, KeyValues key, LeafVector column, int[] selection, int count) {
        for (int i = 0; i < count; i++) {
            int row = selection[i];
            int parent = nodeOfRow[i];
            if (!column.present[row]) {
                nodeOfRow[i] = nullChild(parent, name);
                continue;
            }
            long code = key.code(column, row);
            int child = children.get(parent, code);
            nodeOfRow[i] = child != 0 ? child : newChild(parent, name, key, column, row, code);
        }
    }

    private int newChild(int parent, String name, KeyValues key, LeafVector column, int row, long code) {
        int child = node(parent, name, () -> key.text(column, row, code));
        children.put(parent, code, child);
        return child;
    }

    private int nullChild(int parent, String name) {
        Node node = nodes.get(parent);
        if (node.nullChild == 0) {
            node.nullChild = node(parent, name, () -> "");
        }
        return node.nullChild;
    }

    private int node(int parent, String name, Supplier<String> value) {
        if (nodes.get(parent).refusal != null) {
            return parent;
        }
        try {
            String path = PartitionPath.child(nodes.get(parent).path, name, value.get());
            return nodeByPath.computeIfAbsent(path, p -> add(new Node(p, null)));
        } catch (WeirException e) {
            return add(new Node("", e.getMessage()));
        }
    }

    private int add(Node node) {
        nodes.add(node);
        return nodes.size() - 1;
    }

    /** A counting sort. Each node's cursor is first its count, then its place, and is left at 0. */
    private List<Group> group(int[] selection, int size) {
        List<Node> used = new ArrayList<>();
        for (int row = 0; row < size; row++) {
            Node node = nodes.get(nodeOfRow[row]);
            if (node.cursor++ == 0) {
                used.add(node);
            }
        }
        List<Group> groups = new ArrayList<>(used.size());
        int from = 0;
        for (Node node : used) {
            int to = from + node.cursor;
            groups.add(new Group(node.path, node.refusal, rows, from, to));
            node.cursor = from;
            from = to;
        }
        for (int row = 0; row < size; row++) {
            rows[nodes.get(nodeOfRow[row]).cursor++] = selection[row];
        }
        used.forEach(node -> node.cursor = 0);
        return groups;
    }

    private void forget() {
        values.clear();
        definition
                .partitionBy()
                .forEach(key -> values.add(KeyValues.of(key, definition.timeZone(), definition.isIceberg())));
        nodes.clear();
        nodes.add(new Node("", null));
        nodeByPath.clear();
        children = new ChildTable();
    }
}
