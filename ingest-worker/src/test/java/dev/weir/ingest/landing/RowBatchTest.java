package dev.weir.ingest.landing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.FieldRules;
import dev.weir.formats.json.JsonFormat;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RowBatchTest {
    @Test
    void aWideTableHoldsFewerRows() {
        StructType columns = StructType.parse(
                IntStream.range(0, 2000).mapToObj(i -> "c" + i + ":bigint").collect(joining(",")));
        TableFeed feed = new TableFeed(
                TableSettings.defaults(new TableName("a", "b")),
                List.of("t"),
                null,
                () -> JsonFormat.of(FieldRules.DEFAULT),
                Duration.ofMinutes(1),
                false,
                StartFrom.parse("earliest", ZoneOffset.UTC),
                1,
                0,
                Shaping.NONE);
        RowBatch rows = new Shaper(feed, feed.format().get())
                .rows(new TableDefinition(columns, List.of()), Batch.MAX_ROWS, made -> {});
        assertThat(rows.capacity).isEqualTo(new Batch(columns).capacity);
    }
}
