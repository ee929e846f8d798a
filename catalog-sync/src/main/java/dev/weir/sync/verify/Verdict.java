package dev.weir.sync.verify;

import dev.weir.table.TableView;
import dev.weir.table.ledger.Totals;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a check of one table found.
 *
 * @param away partitions that a rewrite has moved to a side directory for now, which is no fault
 * @param differences none if all agree
 */
public record Verdict(String table, long version, Totals totals, int away, List<String> differences) {
    static Verdict of(TableView view, int away, List<String> differences) throws IOException {
        return new Verdict(view.table().toString(), view.snapshot().version(), view.totals(), away, differences);
    }

    public Verdict and(Collection<String> more) {
        return new Verdict(
                table,
                version,
                totals,
                away,
                Stream.concat(differences.stream(), more.stream()).distinct().toList());
    }

    public boolean ok() {
        return differences.isEmpty();
    }
}
