package dev.weir.sql.engine;

import dev.weir.base.WeirException;
import dev.weir.dialect.analysis.Scan;
import dev.weir.table.TableView;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Partition;
import dev.weir.table.partition.PartitionPath;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Finds the partitions that a WHERE clause can match, before any file is fetched. In doubt it keeps them all. */
public final class Pruner {
    private Pruner() {}

    public static List<Partition> matching(Engine engine, TableView view, Scan scan) throws IOException {
        List<Partition> partitions = view.snapshot().partitions();
        List<String> keys = view.definition().partitionColumns().names();
        for (Scan.Filter filter : scan.filters()) {
            if (!partitions.isEmpty() && keys.containsAll(filter.columns())) {
                try {
                    partitions = filter(engine, view.definition(), partitions, filter.sql());
                } catch (WeirException e) {
                    // It fails on some partition, which the rest of the clause may never let it see.
                }
            }
        }
        return partitions;
    }

    /** Keeps unplaced files, whose rows may match.
     *
     * @param condition on partition columns, by their bare names */
    public static List<Partition> filter(
            Engine engine, TableDefinition definition, List<Partition> partitions, String condition)
            throws IOException {
        List<Partition> placed = partitions.stream()
                .filter(partition -> !PartitionPath.isUnplaced(partition.path()))
                .toList();
        List<String> paths = placed.stream().map(Partition::path).toList();
        String query = "SELECT weir_index FROM (SELECT weir_index"
                + QueryFiles.partitionValues(definition, paths, "weir_index") + " FROM range(" + paths.size()
                + ") r(weir_index)) WHERE " + condition + " ORDER BY 1";
        Stream<Partition> matches = engine.rows(query).stream().map(row -> placed.get(Integer.parseInt(row.get(0))));
        return Stream.concat(
                        matches, partitions.stream().filter(partition -> PartitionPath.isUnplaced(partition.path())))
                .toList();
    }
}
