package dev.weir.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.Failures;
import dev.weir.table.ledger.Partition;
import java.io.IOException;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where the metastore ignores case, lets only one spelling of a partition get rows: the one that the table has, or
 * else the first that any writer claims. Safe for many threads.
 */
public final class Spellings {
    private final HiveTable table;
    private final boolean ignoresCase;
    private @Nullable Map<String, String> byFolded;

    Spellings(HiveTable table, boolean ignoresCase) {
        this.table = table;
        this.ignoresCase = ignoresCase;
    }

    /** For a table whose partitions no metastore lists. */
    public static Spellings any(HiveTable table) {
        return new Spellings(table, false);
    }

    /** Claims the partition's spelling. Returns null if it may get rows, or else why not. */
    public @Nullable String claim(String partition) throws IOException {
        String chosen = ignoresCase ? choose(partition) : partition;
        return chosen.equals(partition)
                ? null
                : "the metastore would take partition " + partition + " for " + chosen
                        + "; spell the values alike, or give its PARTITIONS table a binary collation and remove metastore.ignores_case";
    }

    private synchronized String choose(String partition) throws IOException {
        if (byFolded == null) {
            byFolded = Failures.checked(() -> table.snapshot().partitions().stream()
                    .map(Partition::path)
                    .collect(Collectors.toMap(Spellings::fold, path -> path, (first, second) -> first, HashMap::new)));
        }
        String folded = fold(partition);
        String chosen = byFolded.get(folded);
        if (chosen == null) {
            String claim = claimOf(folded);
            byte[] first = table.store().createIfAbsent(claim, partition.getBytes(UTF_8))
                    ? null
                    : table.store().read(claim);
            chosen = first == null ? partition : new String(first, UTF_8);
            byFolded.put(folded, chosen);
        }
        return chosen;
    }

    /** Deletes the claim of a partition that is gone. */
    public void forget(String partition) throws IOException {
        if (ignoresCase) {
            table.store().delete(claimOf(fold(partition)));
        }
    }

    private String claimOf(String folded) {
        return table.layout().spellings() + "/" + UUID.nameUUIDFromBytes(folded.getBytes(UTF_8));
    }

    /** Collations that ignore case mostly ignore accents and trailing spaces too. */
    private static String fold(String partition) {
        return Normalizer.normalize(partition, Normalizer.Form.NFKD)
                .replaceAll("\\p{Mn}| +$", "")
                .toUpperCase(Locale.ROOT);
    }
}
