package dev.weir.table.directory;

import dev.weir.base.Text;
import dev.weir.table.HiveTable;
import dev.weir.table.Layout;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Snapshot;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Files among a table's that are not the table's, and that a purge therefore leaves. */
public final class Unowned {
    private Unowned() {}

    /** A sentence on those of them that can hold rows, if there are any. */
    public static List<String> describe(List<String> paths) {
        List<String> others = paths.stream()
                .filter(path -> !path.endsWith("/" + Directory.SUCCESS)
                        && !path.endsWith(".crc")
                        && !path.endsWith(PartitionTree.SWAP_GUARD))
                .toList();
        return others.isEmpty()
                ? List.of()
                : List.of(Text.count(others.size(), "file") + " that Weir does not own, such as " + others.get(0));
    }

    /** Those in a Hive table's directories. */
    public static List<String> in(HiveTable table) throws IOException {
        Layout layout = table.layout();
        Set<String> paths = new TreeSet<>(table.store().walk(table.location()).keySet());
        paths.addAll(table.store().walk(layout.sides()).keySet());
        Snapshot snapshot = table.snapshot();
        Set<String> released = new HashSet<>();
        for (Partition partition : snapshot.changedSince(0)) {
            partition.released().forEach(file -> released.add(file.name()));
            Stream.concat(partition.files().values().stream(), partition.retiredForeign().stream())
                    .forEach(file -> paths.remove(
                            layout.directory(file.generation(), file.partition()) + "/" + file.firstName()));
        }
        return describe(paths.stream()
                .filter(path -> {
                    String name = path.substring(path.lastIndexOf('/') + 1);
                    return !FileNames.isOwn(snapshot.head(), name) || released.contains(name);
                })
                .toList());
    }
}
