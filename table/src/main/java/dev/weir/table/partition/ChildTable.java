package dev.weir.table.partition;

/** An open-addressed map from a node and a value's code to the node below. 0 means absent. */
final class ChildTable {
    private long[] codes = new long[64];
    private int[] parents = new int[64];
    private int[] children = new int[64];
    private int size;

    int size() {
        return size;
    }

    int get(int parent, long code) {
        return children[slot(parent, code)];
    }

    void put(int parent, long code, int child) {
        if (++size * 2 > children.length) {
            grow();
        }
        store(parent, code, child);
    }

    private void store(int parent, long code, int child) {
        int slot = slot(parent, code);
        codes[slot] = code;
        parents[slot] = parent;
        children[slot] = child;
    }

    private int slot(int parent, long code) {
        int mask = children.length - 1;
        long hash = (code + parent * 0xC2B2AE3D27D4EB4FL) * 0x9E3779B97F4A7C15L;
        int slot = (int) (hash >>> Long.numberOfLeadingZeros(mask));
        while (children[slot] != 0 && (codes[slot] != code || parents[slot] != parent)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        long[] oldCodes = codes;
        int[] oldParents = parents;
        int[] oldChildren = children;
        codes = new long[oldChildren.length * 2];
        parents = new int[codes.length];
        children = new int[codes.length];
        for (int i = 0; i < oldChildren.length; i++) {
            if (oldChildren[i] != 0) {
                store(oldParents[i], oldCodes[i], oldChildren[i]);
            }
        }
    }
}
