package dev.weir.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.base.Text;
import dev.weir.cli.monitor.TableStatus;
import dev.weir.table.Table;
import dev.weir.table.ledger.Head;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code weir status} says of one table.
 *
 * @param head that of the table in which its records land
 * @param merging null unless the table is keyed
 * @param lag null if it is unknown, or if Kafka does not feed the table
 */
record StatusReport(
        Table table,
        long version,
        Head head,
        TableStatus files,
        int rewriting,
        long historyBytes,
        @Nullable Long lag,
        @Nullable Merging merging,
        List<String> problems) {
    private static final int BAR_WIDTH = 30;

    record Merging(long pending, Instant next) {
        String text() {
            Duration wait = Duration.between(Instant.now(), next);
            return Text.count(pending, "change")
                    + (pending == 0 || wait.isNegative()
                            ? ""
                            : "; weir run merges them in " + Text.duration(wait) + ", and weir compact at once");
        }
    }

    String text() {
        List<List<String>> lines = new ArrayList<>();
        BiConsumer<String, String> line = (label, value) -> lines.add(List.of("", label, value));
        problems.forEach(problem -> line.accept("PROBLEM", problem));
        if (lag != null) {
            line.accept("lag", Text.count(lag, "record"));
        }
        if (merging != null) {
            line.accept("to merge", merging.text());
        }
        line.accept("last rows", lastRows());
        line.accept(
                "rows",
                Text.count(files.totals().rows()) + " in "
                        + Text.count(files.totals().partitions(), "partition")
                        + (rewriting == 0 ? "" : ", " + rewriting + " under rewrite"));
        line.accept(
                "dead letters",
                Text.count(head.deadLetterCount())
                        + (head.tombstones() == 0 ? "" : ", and " + Text.count(head.tombstones(), "tombstone")));
        line.accept(
                "files",
                Text.count(files.totals().files()) + ", "
                        + Text.bytes(files.totals().bytes())
                        + (files.smallFiles() == 0
                                ? ""
                                : "; compaction could merge away " + Text.count(files.smallFiles())));
        long most = LongStream.of(files.histogram()).max().orElse(0);
        for (int i = 0; most > 0 && i < files.histogram().length; i++) {
            long count = files.histogram()[i];
            line.accept(
                    "  " + bucket(i),
                    (count == 0 ? "" : "#".repeat((int) Math.max(1, count * BAR_WIDTH / most)) + " ")
                            + Text.count(count));
        }
        if (historyBytes > 0) {
            line.accept(
                    "history",
                    Text.bytes(historyBytes) + ", kept for " + Text.duration(table.keepHistory()) + " after an edit");
        }
        return table + "  " + table.location() + "\n" + Text.table(lines);
    }

    String lastRows() {
        if (files.appendedMillis() == 0) {
            // An Iceberg table forgets the time with the snapshot.
            return files.totals().rows() == 0 ? "none yet" : "not on record";
        }
        return Text.duration(Duration.ofMillis(System.currentTimeMillis() - files.appendedMillis())) + " ago";
    }

    long knownLag() {
        return lag == null ? 0 : lag;
    }

    long pending() {
        return merging == null ? 0 : merging.pending();
    }

    private static String bucket(int index) {
        List<Long> bounds = TableStatus.SIZE_BOUNDS;
        return index < bounds.size() - 1
                ? "< " + Text.bytes(bounds.get(index))
                : ">= " + Text.bytes(bounds.get(index - 1));
    }

    JsonNode json() {
        ObjectNode json = Json.about(table)
                .put("location", table.location())
                .put("version", version)
                .put("lag", lag)
                .put(
                        "last_append",
                        files.appendedMillis() == 0
                                ? null
                                : Instant.ofEpochMilli(files.appendedMillis()).toString())
                .put("rows", files.totals().rows())
                .put("partitions", files.totals().partitions())
                .put("files", files.totals().files())
                .put("bytes", files.totals().bytes())
                .put("history_bytes", historyBytes)
                .put("small_files", files.smallFiles())
                .put("partitions_under_rewrite", rewriting)
                .put("dead_letters", head.deadLetterCount())
                .put("tombstones", head.tombstones());
        if (merging != null) {
            json.put("pending_changes", merging.pending());
        }
        ObjectNode sizes = json.putObject("file_sizes");
        IntStream.range(0, files.histogram().length).forEach(i -> sizes.put(bucket(i), files.histogram()[i]));
        return json.putPOJO("problems", problems);
    }
}
