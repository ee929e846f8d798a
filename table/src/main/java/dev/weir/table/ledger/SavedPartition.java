package dev.weir.table.ledger;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A partition in a checkpoint, where its files are a list. */
record SavedPartition(
        String path,
        List<DataFile> files,
        List<DataFile> retiredForeign,
        List<DataFile> released,
        List<String> generations,
        long changedAt,
        long rewrittenAt,
        long appendedAt,
        long appendedMillis,
        boolean dropped) {
    static SavedPartition of(Partition partition) {
        return new SavedPartition(
                partition.path(),
                List.copyOf(partition.files().values()),
                partition.retiredForeign(),
                partition.released(),
                partition.generations(),
                partition.changedAt(),
                partition.rewrittenAt(),
                partition.appendedAt(),
                partition.appendedMillis(),
                partition.dropped());
    }

    Partition restore() {
        Map<String, DataFile> byName = new LinkedHashMap<>();
        for (DataFile file : files) {
            // The files share one string for their path.
            byName.put(
                    file.name(),
                    new DataFile(
                            path,
                            file.name(),
                            file.bytes(),
                            file.rows(),
                            file.generation(),
                            file.sortedBy(),
                            file.foreign()));
        }
        return new Partition(
                path,
                Collections.unmodifiableMap(byName),
                retiredForeign,
                released,
                generations,
                changedAt,
                rewrittenAt,
                appendedAt,
                appendedMillis,
                dropped);
    }
}
