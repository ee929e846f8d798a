package dev.weir.sync;

import dev.weir.sync.catalog.Catalog;
import dev.weir.sync.catalog.CatalogTable;
import dev.weir.sync.catalog.Placement;
import dev.weir.table.HiveTable;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One table's locations, and the calls that changed them. */
final class MemoryCatalog implements Catalog, CatalogTable {
    final Map<String, String> locations = new HashMap<>();
    /** For each call that moved a partition, how many. */
    final List<Integer> calls = new ArrayList<>();

    boolean down;

    @Override
    public CatalogTable open(HiveTable table, Head head) {
        return this;
    }

    @Override
    public boolean isRedefinedSince(long version) {
        return false;
    }

    @Override
    public Map<String, String> locations(List<String> partitions) {
        return Map.copyOf(locations);
    }

    @Override
    public List<String> unlisted(List<String> partitions) {
        return partitions.stream().filter(path -> !locations.containsKey(path)).toList();
    }

    @Override
    public Map<String, String> put(List<Placement> placements, Permit permit) throws IOException {
        if (down) {
            throw new IOException("the catalog is down");
        }
        int moved = 0;
        for (Placement placement : placements) {
            String before = locations.put(placement.partition().path(), placement.location());
            moved += before == null || before.equals(placement.location()) ? 0 : 1;
        }
        if (moved > 0) {
            calls.add(moved);
        }
        return Map.of();
    }

    @Override
    public void drop(String partition) {
        locations.remove(partition);
    }
}
