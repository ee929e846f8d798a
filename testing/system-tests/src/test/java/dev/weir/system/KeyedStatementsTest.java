package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Statements on a keyed table take care of its change table. */
class KeyedStatementsTest {
    private static final String FILL = "CREATE TABLE @_temp LIKE @; INSERT INTO @_temp SELECT * FROM @ WHERE id <> 2";
    private static final String SWAP = "DROP TABLE @; ALTER TABLE @_temp RENAME TO @";

    @TempDir
    Path directory;

    private Pipeline weir;

    @BeforeEach
    void landThreeRows() throws Exception {
        weir = new Pipeline(directory, 1);
        weir.config("kafka: {bootstrap.servers: '" + Pipeline.servers().kafka().bootstrapServers()
                + "'}\nwarehouse: warehouse\ntables:\n  " + weir.table + ": {topic: " + weir.name
                + ", format: json, key: [id], version: v}");
        merged("1:10", "2:10", "3:10");
    }

    @AfterEach
    void close() {
        weir.close();
    }

    @Test
    void theTempTableRecipeMergesAgainWhatWasMergedMeanwhileAndKeepsOlderVersions() {
        for (int round = 1; round <= 2; round++) {
            sql(FILL);
            merged("1:2" + round, "4:2" + round);
            send("5:2" + round);
            weir.ingest();
            sql(SWAP);
            assertThat(merged("3:9", "2:9")).containsExactly("1|2" + round, "3|10", "4|2" + round, "5|2" + round);
        }
        sql(FILL + "; " + SWAP + "; " + FILL + "; " + SWAP);
        assertThat(merged("6:1")).hasSize(5);
    }

    @Test
    void aCopyOfUnknownAgeStopsTheTableUntilItIsResumed() {
        sql(FILL);
        merged("1:20");
        sql("INSERT INTO @_temp SELECT * FROM @ WHERE id = 2; " + SWAP);
        assertThat(weir.ingestFailure()).contains("weir resume " + weir.table + " with");
        weir.ok("resume", weir.table, "--from-start");
        assertThat(merged()).containsExactly("1|20", "2|10", "3|10");
    }

    @Test
    void dropTakesBothTablesAndLeavesNoPartialOne() {
        send("4:10");
        weir.ingest();
        assertThat(weir.run("sql", "ALTER TABLE " + weir.table + " RENAME TO u").err())
                .contains("Kafka feeds");
        sql("DROP TABLE @");
        weir.ok("compact");
        assertThat(weir.ingestFailure()).contains(weir.table + " was dropped");
        assertThat(sql("SHOW TABLES")).doesNotContain(weir.name);
        sql("DROP TABLE @__changes");
        weir.ok("resume", weir.table, "--from-start");
        assertThat(merged()).containsExactly("1|10", "2|10", "3|10", "4|10");
    }

    @Test
    void aDropIsUndoneWithItsChangesAndAnEditUnderAMergeIsNot() {
        send("4:10");
        weir.ingest();
        sql("DROP TABLE @");
        weir.ok("undo", weir.table);
        assertThat(merged("1:5", "2:20")).containsExactly("1|10", "2|20", "3|10", "4|10");

        sql("DELETE FROM @ WHERE id = 3");
        merged("4:20");
        assertThat(weir.run("undo", weir.table).err()).contains("its source's changes have been merged since");
    }

    @Test
    void changesThatWereDroppedUnmergedAreNotSkipped() {
        send("1:20");
        weir.ingest();
        sql("DROP TABLE @__changes");
        assertThat(weir.run("resume", weir.table, "--from-drop").err()).contains("would lack", "--from-start");
        weir.ok("resume", weir.table, "--from-start");
        assertThat(merged()).containsExactly("1|20", "2|10", "3|10");
    }

    @Test
    void newAndWidenedColumnsReachTheChanges() {
        sql("ALTER TABLE @ ADD COLUMNS (n INT)");
        weir.send("{\"id\":1,\"v\":11,\"n\":5}");
        merged();
        weir.send("{\"id\":2,\"v\":11,\"n\":6}");
        weir.ingest();
        sql("ALTER TABLE @ CHANGE n n BIGINT");
        weir.send("{\"id\":3,\"v\":11,\"n\":5000000000}");
        merged();
        assertThat(weir.rows("SELECT n FROM t ORDER BY id")).containsExactly("5", "6", "5000000000");
    }

    /** Each change is {@code id:version}. */
    private void send(String... changes) {
        weir.send(Stream.of(changes).map(change -> "{\"id\":" + change.replace(":", ",\"v\":") + "}"));
    }

    private List<String> merged(String... changes) {
        send(changes);
        weir.ingest();
        weir.ok("compact");
        return weir.rows("SELECT id, v FROM t ORDER BY id");
    }

    private String sql(String script) {
        return weir.ok("sql", script.replace("@", weir.table)).out();
    }
}
