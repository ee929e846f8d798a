package dev.weir.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.sql.output.CsvOutput;
import dev.weir.sql.output.JsonOutput;
import dev.weir.sql.output.Output;
import dev.weir.sql.output.TableOutput;
import dev.weir.sql.write.Mutation;
import dev.weir.table.definition.ColumnSummary;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Rewrite;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatementsTest {
    @TempDir
    Path root;

    private Bench bench;

    @BeforeEach
    void createTables() throws IOException {
        bench = new Bench(root);
        sql("""
CREATE TABLE t (id BIGINT, name STRING, amount DECIMAL(9,2)) PARTITIONED BY (y INT, c STRING) STORED AS PARQUET;
INSERT INTO t VALUES (1, 'a', 1.5, 2026, 'DE'), (2, 'b', 2.5, 2026, 'FR'), (3, 'c', NULL, 2027, 'DE'), (4, 'd', 4, 2027, 'DE');
CREATE TABLE staging AS SELECT * FROM (VALUES (1, 'A'), (3, 'C'), (9, 'Z')) v(id, name)""");
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    private List<String> sql(String script) throws IOException {
        return bench.sql(script);
    }

    private List<String> disk(String columns) throws IOException {
        return bench.onDisk("t", columns);
    }

    @Test
    void insertBindsAsImpalaDoes() throws IOException {
        sql("""
TRUNCATE t;
INSERT INTO TABLE t (name, id) PARTITION (y = 2020, c = "x") VALUES ('static', 1);
INSERT INTO t PARTITION (y = '2021', c) SELECT 2, 'mixed', 0, 'a/b';
INSERT INTO t PARTITION (c, y) [SHUFFLE] SELECT 3, 'dynamic', 0, 'it\\'s', 2022;
INSERT INTO t (y, id) VALUES (2023, 4, 'z');
WITH w AS (SELECT 5 AS n) INSERT INTO `t` (id, y, c) SELECT n, NULL, NULL FROM w""");
        assertThat(sql("SELECT * FROM default.t ORDER BY id"))
                .containsExactly(
                        "1|static|NULL|2020|x",
                        "2|mixed|0.00|2021|a/b",
                        "3|dynamic|0.00|2022|it's",
                        "4|NULL|NULL|2023|z",
                        "5|NULL|NULL|NULL|NULL");
        assertThat(disk("id, c")).containsExactly("1|x", "2|a/b", "3|it's", "4|z", "5|NULL");
    }

    @Test
    void overwriteReplacesOnlyThePartitionsThatItNamesOrFills() throws IOException {
        sql("INSERT OVERWRITE t PARTITION (y, c) SELECT id + 10, name, amount, y, c FROM t WHERE id = 3");
        assertThat(disk("id")).containsExactly("1", "2", "13");
        sql("INSERT OVERWRITE t PARTITION (y = 2026, c) SELECT id, name, amount, c FROM t WHERE false");
        assertThat(disk("id")).containsExactly("1", "2", "13");
        sql(
                "INSERT OVERWRITE TABLE t PARTITION (y = 2026, c = 'FR') SELECT id, name, amount FROM t WHERE false; INSERT OVERWRITE staging SELECT * FROM staging LIMIT 0");
        assertThat(disk("id")).containsExactly("1", "13");
        assertThat(sql("SELECT count(*) FROM staging")).containsExactly("0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE a SET name = b.name FROM t a, staging b WHERE a.id = b.id",
                "UPDATE a SET a.name = b.name FROM staging b JOIN default.t AS a ON a.id = b.id",
                "UPDATE t SET name = staging.name FROM t JOIN staging USING (id)",
                "UPDATE t AS x SET name = s.name FROM (SELECT * FROM staging) s WHERE x.id = s.id",
                "UPDATE t SET name = (SELECT name FROM staging s WHERE s.id = t.id) WHERE id IN (SELECT id FROM staging)",
                "UPDATE t SET name = CASE WHEN id IS DISTINCT FROM 1 THEN 'C' ELSE upper(name) END WHERE id % 2 = 1",
                "MERGE INTO t USING staging s ON t.id = s.id WHEN MATCHED THEN UPDATE SET name = s.name"
            })
    void updatesRewriteOnlyTheFilesThatAreHit(String statement) throws IOException {
        List<DataFile> before = bench.files("t");
        assertThat(sql(statement).get(0)).endsWith("2 rows updated, 2 files written, 2 files retired");
        assertThat(disk("id, name")).containsExactly("1|A", "2|b", "3|C", "4|d");
        assertThat(bench.files("t")).filteredOn(before::contains).hasSize(1);
    }

    @Test
    void mergeDeleteAndMovesBetweenPartitions() throws IOException {
        sql("""
MERGE INTO t a USING (SELECT * FROM staging) b ON a.id = b.id
WHEN MATCHED AND a.amount IS NULL THEN DELETE
WHEN MATCHED THEN UPDATE SET y = y + 4, name = b.name
WHEN NOT MATCHED THEN INSERT (id, name, y, c) VALUES (id, name, 2000, 'new')
WHEN NOT MATCHED BY SOURCE AND c = 'FR' THEN UPDATE SET amount = 0""");
        assertThat(disk("id, name, amount, y"))
                .containsExactly("1|A|1.50|2030", "2|b|0.00|2026", "4|d|4.00|2027", "9|Z|NULL|2000");
        sql("DELETE a FROM t a JOIN (VALUES (1), (1), (9)) v(id) ON a.id = v.id; DELETE FROM t WHERE c = 'FR'");
        assertThat(disk("id")).containsExactly("4");
    }

    @Test
    void theTempTableRecipeRunsAsWritten() throws IOException {
        sql("""
CREATE TABLE t_temp LIKE t;
INSERT INTO t_temp PARTITION (y, c) SELECT a.id, COALESCE(b.name, a.name), a.amount, a.y, a.c FROM t a LEFT OUTER JOIN staging b ON (a.id = b.id);
SELECT count(*) FROM t_temp; -- cross-check
DROP TABLE t;
ALTER TABLE t_temp RENAME TO t;""");
        assertThat(disk("id, name")).containsExactly("1|A", "2|b", "3|C", "4|d");
        assertThat(sql("SHOW TABLES")).containsExactly("default|staging", "default|t");
        assertThat(bench.onDisk("t_temp", "id")).isEmpty();
    }

    @Test
    void anExternalTableKeepsItsFilesAndItsSpellingOfPartitions() throws IOException {
        Path directory = root.resolve("it's here");
        Files.createDirectories(directory.resolve("m=01"));
        bench.duck.execute("COPY (SELECT 1 AS id) TO " + DuckDb.literal(directory.resolve("m=01/a.parquet")));
        String create = "CREATE EXTERNAL TABLE e LIKE PARQUET " + DuckDb.literal(directory.resolve("m=01/a.parquet"))
                + " PARTITIONED BY (m INT) LOCATION " + DuckDb.literal(directory);
        sql(create + "; INSERT INTO e VALUES (2, 1)");
        assertThat(sql("SHOW PARTITIONS e")).singleElement().asString().startsWith("m=01|2|2|");
        sql("DROP TABLE e; CREATE TABLE e (other INT)");
        assertThat(sql("SELECT count(*) FROM e")).containsExactly("0");
        sql("DROP TABLE e; " + create);
        assertThat(sql("SELECT * FROM e ORDER BY id")).containsExactly("1|1", "2|1");
    }

    @Test
    void altersColumnsAndPartitions() throws IOException {
        sql(
                "ALTER TABLE t ADD COLUMNS (tags ARRAY<STRUCT<k:STRING,v:INT>>, `from` FLOAT); ALTER TABLE t CHANGE amount amount DECIMAL(30,4)");
        sql(
                "UPDATE t SET tags = [{'k': name, 'v': 1}], `from` = 0.5 WHERE id = 4; ALTER TABLE t DROP PARTITION (y < 2027, c = 'FR')");
        assertThat(disk("id, amount, tags, \"from\""))
                .containsExactly("1|1.5000|NULL|NULL", "3|NULL|NULL|NULL", "4|4.0000|[{'k': d, 'v': 1}]|0.5");
        assertThat(sql("DESCRIBE t")).contains("amount|decimal(30,4)|", "y|int|partition");
        assertThat(sql("SHOW FILES IN t PARTITION (y = 2027)")).hasSize(1);
        sql("COMPUTE STATS t");
        assertThat(bench.statistics.get("amount")).isEqualTo(new ColumnSummary(1, 2, "1.5000", "4.0000", 0, 0, 0));
    }

    @Test
    void computedPartitionsFollowTheirColumn() throws IOException {
        TableName name = TableName.parse("shop.events");
        bench.settings.put(
                name,
                new TableSettings(
                        name,
                        StructType.parse("id:int,ts:timestamp"),
                        List.of(PartitionKey.parse("dt", "day(ts)")),
                        ZoneOffset.UTC,
                        WriteOptions.DEFAULT,
                        List.of(),
                        null,
                        false,
                        TableSettings.KEEP_HISTORY));
        sql(
                "INSERT INTO shop.events VALUES (1, '2027-01-01 23:30:00-02:00'); INSERT INTO shop.events SELECT id + 1, ts, dt FROM shop.events");
        sql("UPDATE shop.events SET ts = ts + INTERVAL 1 DAY WHERE id = 2");
        assertThat(bench.onDisk("shop.events", "id, dt")).containsExactly("1|2027-01-02", "2|2027-01-03");
        assertThatThrownBy(() -> sql("INSERT INTO shop.events VALUES (3, '2027-01-01', '2020-01-01')"))
                .hasMessageContaining("is day(ts)");
        assertThatThrownBy(() -> sql("UPDATE shop.events SET dt = 'x'")).hasMessageContaining("set ts instead");
    }

    @Test
    void partitionsThatCannotMatchAreNotOpened() throws IOException {
        DataFile french = bench.files("t").stream()
                .filter(file -> file.partition().endsWith("FR"))
                .findFirst()
                .orElseThrow();
        assertThat(sql("SELECT s.id FROM staging s LEFT JOIN t ON s.id = t.id WHERE t.c IS NULL"))
                .containsExactly("9");
        Files.writeString(Path.of(bench.table("t").layout().home(french.partition()), french.name()), "broken");
        assertThat(sql("SELECT count(*) FROM t WHERE y BETWEEN 2020 AND 2030 AND id > 0 AND lower(c) = 'de'"))
                .containsExactly("3");
        assertThatThrownBy(() -> sql("SELECT sum(id) FROM t WHERE c = 'DE' OR id = 2"))
                .hasMessageContaining(french.name());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
INSERT INTO staging SELECT id, name FROM t | column id is int and is given bigint
INSERT INTO staging VALUES (1.5, 'x') | is given decimal
INSERT INTO staging VALUES ('1', 'x') | is given string
INSERT INTO staging VALUES (1) | 1 values for the 2 columns
INSERT INTO t (id, id) VALUES (1, 2, 3, 'c') | given twice
UPDATE t SET amount = amount * 1.001 | does not fit it exactly
UPDATE t SET nope = 1 | no column nope
UPDATE t SET name = split(name, '-')[0] | element_at
UPDATE staging SET id = id + 2147483647 | out of range
UPDATE t SET name = "name" | backticks
UPDATE t SET name = 'x' WHERE | something after WHERE
DELETE FROM t WHERE id = 1 LIMIT 1 | nothing more
DELETE FROM t WHERE (id = 1 | parentheses
DELETE FROM nope | there is no table default.nope
SELECT * FROM nope | there is no table nope
UPDATE t SET name = v.n FROM (VALUES (3, 'x'), (3, 'y')) v(id, n) WHERE t.id = v.id | 2 source rows match the row of default.t with id = 3
MERGE INTO t USING (VALUES (4), (4)) v(k) ON id = k WHEN MATCHED THEN DELETE | with id = 4
ALTER TABLE t CHANGE id id INT | only widens
ALTER TABLE t RENAME TO staging | already exists
ALTER TABLE t DROP PARTITION (y = 1) | no such partition
CREATE TABLE u (a INT) STORED AS ORC | STORED AS PARQUET
CREATE TABLE u AS SELECT 1 AS `a b` | name an expression with AS
CREATE TABLE u AS SELECT CAST(name AS UUID) AS n FROM t | Could not convert
SELECT CAST('abc' AS UUID) | 'abc'
SELECT id, CAST(name AS UUID) FROM t ORDER BY 1 | Could not convert
SELECT error('my own words') | my own words
ALTER TABLE t DROP PARTITION (c = error('my own words')) | my own words
COPY t TO 'x.csv' | a statement starts with
""")
    void aStatementThatFailsChangesNothing(String statement, String message) throws IOException {
        List<DataFile> before = bench.files("t");
        assertThatThrownBy(() -> sql(statement))
                .isInstanceOf(WeirException.class)
                .hasMessageContaining(message);
        assertThat(bench.files("t")).isEqualTo(before);
        assertThat(sql("SELECT count(*) FROM staging; SHOW TABLES"))
                .containsExactly("3", "default|staging", "default|t");
    }

    @Test
    void aDryRunOrACancelledStatementWritesNothingAndTheLedgerHoldsNoLiteral() throws IOException {
        List<String> before = disk("*");
        Bench.Lines lines = new Bench.Lines();
        bench.session(true)
                .execute(
                        "UPDATE t SET name = 'x' WHERE id > 1; INSERT INTO t SELECT * FROM t; DROP TABLE t; CREATE TABLE u AS SELECT 1 AS n",
                        lines);
        assertThat(lines.lines)
                .hasSize(4)
                .first()
                .isEqualTo(
                        "UPDATE default.t: 3 rows updated, 2 files written, 2 files retired (dry run: nothing was changed)");
        SqlSession session = bench.session(false);
        assertThatThrownBy(() -> session.run(
                        context -> {
                            Mutation mutation = new Mutation(
                                    context,
                                    context.scope().target(context.read(TableName.parse("t")), bench.files("t")),
                                    "t");
                            mutation.delete(mutation.table());
                            session.cancel();
                            return mutation.commit(Rewrite.Operation.DELETE);
                        },
                        lines))
                .isInstanceOf(CancellationException.class);
        assertThat(disk("*")).isEqualTo(before);
        assertThat(bench.warehouse.names()).hasSize(2);

        sql("UPDATE t SET name = 'hunter2' WHERE name <> 'hunter3'");
        assertThat(bench.duck.row("SELECT count(*) > 2, count(*) FILTER (content LIKE '%hunter%') FROM read_text("
                        + DuckDb.literal(bench.table("t").layout().ledger() + "/**") + ")"))
                .isEqualTo("true|0");
    }

    @Test
    void printsTablesJsonAndCsv() throws IOException {
        String query = "SELECT 0.5 AS n, 'nan'::DOUBLE AS d, 'a,\"b' AS s, '' AS e, NULL AS z, [1] AS l";
        StringWriter out = new StringWriter();
        for (Output output : List.of(new JsonOutput(out), new CsvOutput(out, out), new TableOutput(out))) {
            bench.session(false).execute(query, output);
        }
        assertThat(out.toString()).isEqualTo("""
{"n":0.5,"d":"nan","s":"a,\\"b","e":"","z":null,"l":[1]}
n,d,s,e,z,l
0.5,nan,"a,""b","",,[1]
  n    d  s     e  z       l
0.5  nan  a,"b     NULL  [1]
""");
    }
}
