package dev.weir.columnar.write;

import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.page.Shreds;
import dev.weir.columnar.type.MapType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/** Takes a column's chosen rows apart into the levels and values of each leaf under it. */
final class Shredder {
    /** For one depth: each entry's position in the vector, or the complement of the level at which it became null. */
    private static final class Entries {
        int[] positions = {};
        int[] repetitions = {};
        int count;

        void reserve(int capacity) {
            if (capacity > positions.length) {
                positions = Arrays.copyOf(positions, capacity * 2);
                repetitions = Arrays.copyOf(repetitions, capacity * 2);
            }
        }
    }

    private final Shreds shreds = new Shreds();
    private final List<Entries> byLevel = new ArrayList<>();
    private Iterator<ChunkWriter> chunks = Collections.emptyIterator();

    /** @param leaves yields the column's chunks in order */
    void shred(Vector vector, int[] rows, int from, int to, Iterator<ChunkWriter> leaves) throws IOException {
        if (isAbsent(vector, rows, from, to)) {
            for (int left = vector.type.leafCount(); left > 0; left--) {
                leaves.next().addAbsent(to - from);
            }
            return;
        }
        chunks = leaves;
        shreds.rows = to - from;
        if (vector instanceof LeafVector leaf) {
            leaf(leaf, rows, from, to, 0, 1);
            return;
        }
        Entries top = entries(0, to - from);
        System.arraycopy(rows, from, top.positions, 0, to - from);
        Arrays.fill(top.repetitions, 0, to - from, 0);
        descend(vector, top, 0, 0);
    }

    private static boolean isAbsent(Vector vector, int[] rows, int from, int to) {
        for (int i = from; i < to; i++) {
            if (vector.present[rows[i]]) {
                return false;
            }
        }
        return true;
    }

    private void descend(Vector vector, Entries in, int level, int depth) throws IOException {
        if (vector instanceof LeafVector leaf) {
            nestedLeaf(leaf, in, level, level + 1, depth);
        } else if (vector instanceof StructVector struct) {
            Entries out = entries(level + 1, in.count);
            for (int i = 0; i < in.count; i++) {
                int position = in.positions[i];
                out.positions[i] = position < 0 || struct.present[position] ? position : ~level;
            }
            System.arraycopy(in.repetitions, 0, out.repetitions, 0, in.count);
            for (Vector field : struct.fields) {
                descend(field, out, level + 1, depth);
            }
        } else {
            ListVector list = (ListVector) vector;
            Entries out = expand(list, in, level, depth + 1);
            if (list.type instanceof MapType) {
                Vector[] entry = ((StructVector) list.elements).fields;
                nestedLeaf((LeafVector) entry[0], out, level + 2, level + 2, depth + 1);
                descend(entry[1], out, level + 2, depth + 1);
            } else {
                descend(list.elements, out, level + 2, depth + 1);
            }
        }
    }

    private Entries expand(ListVector list, Entries in, int level, int depth) {
        Entries out = entries(level + 2, in.count);
        int count = 0;
        for (int i = 0; i < in.count; i++) {
            int position = in.positions[i];
            int length = position >= 0 && list.present[position] ? list.lengths[position] : 0;
            out.reserve(count + length + 1);
            if (length == 0) {
                out.positions[count] = position < 0 ? position : list.present[position] ? ~(level + 1) : ~level;
            }
            for (int element = 0; element < length; element++) {
                out.positions[count + element] = list.starts[position] + element;
                out.repetitions[count + element] = depth;
            }
            out.repetitions[count] = in.repetitions[i];
            count += Math.max(1, length);
        }
        out.count = count;
        return out;
    }

    private void nestedLeaf(LeafVector leaf, Entries in, int nullLevel, int valueLevel, int depth) throws IOException {
        if (depth > 0) {
            shreds.repetitions = Shreds.reserve(shreds.repetitions, in.count);
            System.arraycopy(in.repetitions, 0, shreds.repetitions, 0, in.count);
        }
        leaf(leaf, in.positions, 0, in.count, nullLevel, valueLevel);
    }

    private void leaf(LeafVector leaf, int[] positions, int from, int to, int nullLevel, int valueLevel)
            throws IOException {
        shreds.values = Shreds.reserve(shreds.values, to - from);
        shreds.entries = to - from;
        shreds.count = gather(leaf, positions, from, to, nullLevel, valueLevel);
        shreds.heap = leaf.heap;
        chunks.next().add(shreds);
    }

    private int gather(LeafVector leaf, int[] positions, int from, int to, int nullLevel, int valueLevel) {
        long[] values = shreds.values;
        long[] source = leaf.values;
        boolean[] present = leaf.present;
        int count = 0;
        // Most columns have no nulls, and then need no levels.
        for (int i = from; i < to; i++) {
            int position = positions[i];
            if (position < 0 || !present[position]) {
                break;
            }
            values[count++] = source[position];
        }
        if (count == to - from) {
            return count;
        }
        int[] definitions = Shreds.reserve(shreds.definitions, to - from);
        shreds.definitions = definitions;
        Arrays.fill(definitions, 0, count, valueLevel);
        for (int i = from + count; i < to; i++) {
            int position = positions[i];
            if (position >= 0 && present[position]) {
                definitions[i - from] = valueLevel;
                values[count++] = source[position];
            } else {
                definitions[i - from] = position < 0 ? ~position : nullLevel;
            }
        }
        return count;
    }

    private Entries entries(int level, int count) {
        while (byLevel.size() <= level) {
            byLevel.add(new Entries());
        }
        Entries entries = byLevel.get(level);
        entries.reserve(count);
        entries.count = count;
        return entries;
    }
}
