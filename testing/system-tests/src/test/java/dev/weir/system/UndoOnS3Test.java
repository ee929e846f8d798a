package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.table.store.Stores;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands, with Kafka, a metastore and S3. */
class UndoOnS3Test {
    @ParameterizedTest
    @ValueSource(strings = {"hive", "iceberg"})
    void editsAreTakenBackAndLandedRowsStayOnce(String format, @TempDir Path directory) throws Exception {
        String root = S3Server.BUCKET + "/" + UUID.randomUUID();
        Map<String, String> s3 = S3Server.properties(S3Server.PORT);
        try (Pipeline weir = new Pipeline(directory, 1)) {
            StoredTable table = StoredTable.configure(
                    weir, root, Stores.of(s3).at(root), S3Server.metastore().uri(), s3, "table_format: " + format);
            String totals = "SELECT concat_ws(' ', count(*), count(DISTINCT id), sum(n)) FROM " + weir.table;
            table.send(0, 30);
            weir.ingest();
            weir.ok("sql", "UPDATE " + weir.table + " SET n = 1");
            table.send(30, 60);
            weir.ingest();
            weir.ok("compact", "--all");
            table.settle();
            assertThat(weir.status().path("history_bytes").asLong()).isPositive();
            weir.ok("sql", "DROP TABLE " + weir.table);

            List<JsonNode> edits = weir.ok("history", weir.table, "--json").json().stream()
                    .filter(line -> line.path("undoable").asBoolean())
                    .toList();
            assertThat(edits).extracting(line -> line.path("kind").asText()).containsExactly("drop table", "update");
            assertThat(weir.ok(
                                    "sql",
                                    "--csv",
                                    totals + " FOR SYSTEM_VERSION AS OF "
                                            + (edits.get(1).path("version").asLong() - 1))
                            .out())
                    .contains("30 30 0");
            assertThat(weir.ok("undo", weir.table, "--dry-run").out()).contains("would undo", "60 rows more");
            weir.ok("undo", weir.table);
            assertThat(weir.ok("undo", weir.table).out()).contains("(update", "as many rows");
            assertThat(weir.run("undo", weir.table).err()).contains("has no edit to undo");

            table.send(60, 70);
            weir.ingest();
            table.settle();
            assertThat(weir.ok("sql", "--csv", totals).out()).contains("70 70 0");
            if (format.equals("hive")) {
                table.checkHasOnce(70);
            }
            assertThat(weir.ok("history", weir.table).out()).containsPattern("update .* undone");
        }
    }
}
