package dev.weir.columnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.read.UnreadableFileException;
import dev.weir.columnar.sort.Sorter;
import dev.weir.columnar.splice.ColumnKeeper;
import dev.weir.columnar.splice.FileEdits;
import dev.weir.columnar.splice.Splicer;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnIndexValidator;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RewriteTest {
    private static final DuckDb DUCK = new DuckDb();

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void splicesFilesOfAnyCodecPageVersionAndRowGroupSize(int seed) throws IOException {
        RandomTable table = new RandomTable(seed, seed % 4 == 0 ? 12_000 : 48_000, seed % 4 == 0);
        List<Path> inputs = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            int habit = seed + i;
            int rows = table.rows.size() / 6;
            inputs.add(ReferenceWriter.write(
                    directory.resolve("in" + i),
                    table.columns,
                    table.rows.subList(i * rows, (i + 1) * rows),
                    builder -> builder.withCompressionCodec(CompressionCodecName.valueOf(
                                    List.of("SNAPPY", "SNAPPY", "ZSTD", "LZ4_RAW", "UNCOMPRESSED")
                                            .get(habit % 5)))
                            .withWriterVersion(ParquetProperties.WriterVersion.values()[habit % 3 / 2])
                            .withDictionaryEncoding(habit % 4 != 0)
                            .withRowGroupSize(habit % 2 == 0 ? 50_000L : 1L << 30)));
        }
        assertThat(Workbench.read(inputs, table.columns)).isEqualTo(table.described());
        long size = seed % 2 == 0 ? 1L << 30 : 1_000_000;
        List<Path> outputs = splice(inputs, table.columns, size);
        assertThat(Workbench.fingerprint(DUCK, outputs)).isEqualTo(Workbench.fingerprint(DUCK, inputs));
        for (Path output : outputs) {
            assertThat(Files.size(output)).isLessThanOrEqualTo(size);
            assertThat(ColumnIndexValidator.checkContractViolations(new LocalInputFile(output)))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void dropsRowsPageByPage(int seed) throws IOException {
        RandomTable table = new RandomTable(seed, seed == 4 ? 12_000 : 70_000, seed == 4);
        Random random = new Random(seed);
        BitSet dropped = new BitSet();
        int rows = table.rows.size();
        random.ints(300, seed == 1 ? 0 : rows - 5000, rows).forEach(dropped::set);
        dropped.set(rows - 1);
        // One case loses a whole page.
        dropped.set(0, seed == 2 ? 25_000 : 0);
        Workbench bench = new Workbench(directory, 1L << 30);
        List<Path> outputs =
                without(dropped, bench.write(table, WriteOptions.DEFAULT).get(0), table.columns, WriteOptions.DEFAULT);
        List<Path> expected = bench.write(table.columns, WriteOptions.DEFAULT, series -> {
            for (Batch batch : Workbench.batches(
                    table.columns,
                    IntStream.range(0, rows)
                            .filter(row -> !dropped.get(row))
                            .mapToObj(table.rows::get)
                            .toList())) {
                series.append(batch);
            }
        });
        assertThat(Workbench.fingerprint(DUCK, outputs)).isEqualTo(Workbench.fingerprint(DUCK, expected));
        assertThat(ColumnIndexValidator.checkContractViolations(new LocalInputFile(outputs.get(0))))
                .isEmpty();
    }

    @Test
    void aDroppedValueStaysInNoDictionary() throws IOException {
        StructType columns = StructType.parse("name:string");
        WriteOptions options = new WriteOptions(1 << 20, Compression.NONE, TimestampEncoding.INT96, List.of());
        Path input =
                duckFile("SELECT CASE i WHEN 7 THEN 'forget me' ELSE 'n' || i % 3 END AS name FROM range(50000) t(i)");
        BitSet dropped = new BitSet();
        assertThat(Files.readString(without(dropped, input, columns, options).get(0), StandardCharsets.ISO_8859_1))
                .contains("forget me");
        dropped.set(7);
        assertThat(Files.readString(without(dropped, input, columns, options).get(0), StandardCharsets.ISO_8859_1))
                .doesNotContain("forget me");
    }

    @ParameterizedTest
    @CsvSource({"6000000, 122880, ''", "6000000, 2048, id", "200000, 122880, ''"})
    void cutsEditedRowsIntoFullFilesThatHoldNoValueOfAnother(long size, int groupRows, String bloom)
            throws IOException {
        StructType columns = StructType.parse("id:bigint,noise:bigint,name:string,n:int");
        WriteOptions options = new WriteOptions(
                size, Compression.NONE, TimestampEncoding.INT96, bloom.isEmpty() ? List.of() : List.of(bloom));
        String rows = "SELECT i AS id, CASE WHEN i %% 9 > 0 THEN (hash(i) >> 1)::BIGINT END AS noise,"
                + " CASE i WHEN 0 THEN 'first' WHEN 899998 THEN 'last' ELSE 'n' || i %% 3 END AS name, %s::INT AS n"
                + " FROM range(900000) t(i)";
        Path theirs = directory.resolve("theirs.parquet");
        DUCK.execute("COPY (" + rows.formatted("i") + ") TO " + DuckDb.literal(theirs) + " (ROW_GROUP_SIZE " + groupRows
                + ")");
        Workbench bench = new Workbench(directory, 1L << 30);
        Path input =
                groupRows > 2048 ? splice(List.of(theirs), columns, 1L << 30).get(0) : theirs;
        BitSet dropped = new BitSet();
        IntStream.range(0, 900_000).filter(row -> row % 7 == 3).forEach(dropped::set);
        FileEdits edits = new FileEdits(dropped, List.of(columns.field(3)), () -> batch -> {
            long[] values = ((LeafVector) batch.vectors[batch.columns.indexOf("n")]).values;
            Arrays.setAll(values, row -> -values[row]);
        });
        List<Path> outputs;
        try (ParquetFile file = ParquetFile.open(input)) {
            outputs = bench.write(columns, options, series -> new Splicer(series).append(file, edits));
        }
        Path expected = duckFile(rows.formatted("-i") + " WHERE i % 7 <> 3");
        assertThat(Workbench.fingerprint(DUCK, outputs)).isEqualTo(Workbench.fingerprint(DUCK, List.of(expected)));
        assertThat(outputs).hasSizeGreaterThan(1);
        for (int i = 0; i < outputs.size(); i++) {
            String bytes = Files.readString(outputs.get(i), StandardCharsets.ISO_8859_1);
            assertThat((long) bytes.length()).isBetween(i < outputs.size() - 1 ? size * 9 / 10 : 0, size);
            assertThat(bytes.contains("first")).isEqualTo(i == 0);
            assertThat(bytes.contains("last")).isEqualTo(i == outputs.size() - 1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void spareCoresWriteTheSameFiles(boolean nested) throws IOException {
        RandomTable table = new RandomTable(5, nested ? 6000 : 25_000, nested);
        Path input = new Workbench(directory, 1L << 30)
                .write(table, WriteOptions.DEFAULT)
                .get(0);
        BitSet dropped = new BitSet();
        new Random(5).ints(500, 0, table.rows.size()).forEach(dropped::set);
        for (long size : List.of(1L << 30, Files.size(input) / 2)) {
            List<List<Integer>> results = new ArrayList<>();
            for (int cores : List.of(0, 3)) {
                List<Integer> hashes = new ArrayList<>();
                try (ParquetFile file = ParquetFile.open(input)) {
                    for (Path output : new Workbench(directory, 1L << 30, cores)
                            .write(table.columns, WriteOptions.DEFAULT.withFileBytes(size), series -> {
                                new Splicer(series).append(file);
                                new Splicer(series).append(file, FileEdits.dropping(dropped));
                            })) {
                        hashes.add(Arrays.hashCode(Files.readAllBytes(output)));
                    }
                }
                results.add(hashes);
            }
            assertThat(results.get(1)).isNotEmpty().isEqualTo(results.get(0));
        }
    }

    private List<Path> without(BitSet dropped, Path input, StructType columns, WriteOptions options)
            throws IOException {
        try (ParquetFile file = ParquetFile.open(input)) {
            return new Workbench(directory, 1L << 30)
                    .write(columns, options, series -> new Splicer(series).append(file, FileEdits.dropping(dropped)));
        }
    }

    /** Required and optional, with bounds that the index has whole, cut, or spoilt by NaN. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void copiesPlainPagesWithRightStatistics(boolean required) throws IOException {
        SchemaBuilder.FieldAssembler<Schema> fields = SchemaBuilder.record("r").fields();
        Schema schema = (required
                        ? fields.requiredLong("n")
                                .requiredDouble("d")
                                .requiredDouble("nan")
                                .requiredString("s")
                                .requiredString("long")
                        : fields.optionalLong("n")
                                .optionalDouble("d")
                                .optionalDouble("nan")
                                .optionalString("s")
                                .optionalString("long"))
                .endRecord();
        Random random = new Random(1);
        List<Path> inputs = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            inputs.add(directory.resolve("in" + i));
            try (ParquetWriter<Object> writer = AvroParquetWriter.builder(new LocalOutputFile(inputs.get(i)))
                    .withSchema(schema)
                    .withCompressionCodec(CompressionCodecName.SNAPPY)
                    .withPageRowCountLimit(5000)
                    .build()) {
                for (int row = 0; row < 12_000; row++) {
                    writer.write(new GenericRecordBuilder(schema)
                            .set("n", required || row % 7 > 0 ? random.nextLong() : null)
                            .set("d", random.nextGaussian())
                            .set("nan", i == 1 && row == 6000 ? Double.NaN : random.nextGaussian())
                            .set("s", "é" + random.nextInt())
                            .set("long", "x".repeat(70) + random.nextInt())
                            .build());
                }
            }
        }
        List<Path> outputs =
                splice(inputs, StructType.parse("n:bigint,d:double,nan:double,s:string,long:string"), 1L << 30);

        assertThat(Workbench.fingerprint(DUCK, outputs)).isEqualTo(Workbench.fingerprint(DUCK, inputs));
        assertThat(ColumnIndexValidator.checkContractViolations(new LocalInputFile(outputs.get(0))))
                .isEmpty();
        String file = DuckDb.literal(outputs.get(0));
        for (String column : List.of("n", "d", "s", "long")) {
            assertThat(DUCK.row("SELECT stats_min_value, stats_max_value, stats_null_count FROM parquet_metadata("
                            + file + ") WHERE path_in_schema = '" + column + "'"))
                    .isEqualTo(DUCK.row("SELECT min(c), max(c), count(*) - count(c) FROM (SELECT \"" + column
                            + "\" c FROM " + file + " ORDER BY random())"));
        }
        assertThat(DUCK.row("SELECT count(*) FROM " + file + " WHERE isnan(nan)"))
                .isEqualTo("1");
    }

    private List<Path> splice(List<Path> inputs, StructType columns, long size) throws IOException {
        return new Workbench(directory, 1L << 30).write(columns, WriteOptions.DEFAULT.withFileBytes(size), series -> {
            Splicer splicer = new Splicer(series);
            for (Path input : inputs) {
                try (ParquetFile file = ParquetFile.open(input)) {
                    splicer.append(file);
                }
            }
        });
    }

    private Path duckFile(String query) {
        Path file = directory.resolve("duck.parquet");
        DUCK.execute("COPY (" + query + ") TO " + DuckDb.literal(file));
        return file;
    }

    @Test
    void widensOlderTypesAndFillsMissingFields() throws IOException {
        Path file = duckFile(
                "SELECT 7::INT AS \"N\", 1.5::FLOAT f, -1.5::DECIMAL(4,1) d, 4000000000::UINTEGER u, TIMESTAMP_MS '2024-01-01 00:00:00.123' t, [{'a': 1}, NULL] s");
        StructType columns = StructType.parse(
                "n:bigint,f:double,d:decimal(30,3),u:bigint,t:timestamp,s:array<struct<a:int,b:string>>,later:string");
        assertThat(Workbench.read(splice(List.of(file), columns, 1 << 20), columns))
                .containsExactly("[7, 1.5, -1.500, 4000000000, 2024-01-01T00:00:00.123Z, [[1, null], null], null]");
    }

    @Test
    void readsTwoLevelLists() throws IOException {
        Schema schema = SchemaBuilder.record("r")
                .fields()
                .name("xs")
                .type()
                .array()
                .items()
                .array()
                .items()
                .intType()
                .noDefault()
                .endRecord();
        Path file = directory.resolve("legacy");
        try (ParquetWriter<Object> writer = AvroParquetWriter.builder(new LocalOutputFile(file))
                .withSchema(schema)
                .build()) {
            writer.write(new GenericRecordBuilder(schema)
                    .set("xs", List.of(List.of(1, 2), List.of(), List.of(3)))
                    .build());
            writer.write(new GenericRecordBuilder(schema).set("xs", List.of()).build());
        }
        assertThat(Workbench.read(List.of(file), StructType.parse("xs:array<array<int>>")))
                .containsExactly("[[[1, 2], [], [3]]]", "[[]]");
    }

    @Test
    void refusesWhatItWouldChange() {
        Path file = duckFile("SELECT TIMESTAMP_NS '2024-01-01 00:00:00.123456789' t, 300 n");
        Map.of(
                        "t:timestamp",
                        "finer than a microsecond",
                        "n:tinyint",
                        "outside tinyint",
                        "n:string",
                        "is int there, but string")
                .forEach((columns, cause) -> assertThatThrownBy(
                                () -> Workbench.read(List.of(file), StructType.parse(columns)))
                        .isInstanceOf(UnreadableFileException.class)
                        .hasMessageContainingAll(cause, file.toString()));
    }

    @Test
    void namesAFileWithAFlippedBit() throws IOException {
        RandomTable table = new RandomTable(1, 5000, false);
        Path file = new Workbench(directory, 1L << 30)
                .write(table, WriteOptions.DEFAULT)
                .get(0);
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 4;
        Files.write(file, bytes);
        assertThatThrownBy(() -> splice(List.of(file), table.columns, 1L << 30))
                .isInstanceOf(UnreadableFileException.class)
                .hasMessageContaining(file.toString());
    }

    @Test
    void keepsColumnsOfAFile() throws IOException {
        RandomTable table = new RandomTable(2, 25_000, true);
        Workbench bench = new Workbench(directory, 1L << 30);
        WriteOptions options = new WriteOptions(1L << 30, Compression.SNAPPY, TimestampEncoding.INT96, List.of("c2"));
        List<Path> original = bench.write(table, options);
        try (ParquetFile file = ParquetFile.open(original.get(0))) {
            List<Path> copy = bench.write(table.columns, options, series -> {
                ColumnKeeper keeper = new ColumnKeeper(file);
                for (int i = 0; i < table.columns.size(); i++) {
                    keeper.keep(table.columns.field(i), series.buffer().column(i));
                }
                series.buffer().endRows(file.rows());
            });
            assertThat(Workbench.fingerprint(DUCK, copy)).isEqualTo(Workbench.fingerprint(DUCK, original));
            assertThat(ColumnIndexValidator.checkContractViolations(new LocalInputFile(copy.get(0))))
                    .isEmpty();
            assertThat(chunksWithBloomFilter(copy.get(0))).containsExactly("c2");
        }
    }

    @Test
    void keepsColumnsThatCannotGoAsBytes() throws IOException {
        Path input = duckFile("SELECT i AS id, nullif('n' || i % 3, 'n0') AS name FROM range(50000) t(i)");
        try (ParquetFile file = ParquetFile.open(input)) {
            List<Path> copy = new Workbench(directory, 1L << 30).write(file.columns(), WriteOptions.DEFAULT, series -> {
                ColumnKeeper keeper = new ColumnKeeper(file);
                for (int i = 0; i < file.columns().size(); i++) {
                    keeper.keep(file.columns().field(i), series.buffer().column(i));
                }
                series.buffer().endRows(file.rows());
            });
            assertThat(Workbench.fingerprint(DUCK, copy)).isEqualTo(Workbench.fingerprint(DUCK, List.of(input)));
        }
    }

    private static List<String> chunksWithBloomFilter(Path file) {
        return DUCK.rows("SELECT path_in_schema FROM parquet_metadata(" + DuckDb.literal(file)
                + ") WHERE bloom_filter_offset IS NOT NULL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"c1", "c7,c2", "c0,c11,c6", "c9"})
    void sortsThroughRunsOnDisk(String keys) throws IOException {
        RandomTable table = new RandomTable(keys.length(), 15_000, true);
        Workbench bench = new Workbench(directory, 1L << 30);
        List<Path> sorted = bench.write(table.columns, WriteOptions.DEFAULT, series -> {
            try (Sorter sorter = new Sorter(
                    table.columns,
                    List.of(keys.split(",")),
                    bench.budget.scratch(),
                    keys.equals("c9") ? 1L << 30 : 1 << 20,
                    2)) {
                int lane = 0;
                for (Batch batch : Workbench.batches(table.columns, table.rows)) {
                    sorter.lanes().get(lane++ % 2).add(batch);
                }
                sorter.drainTo(series);
            }
        });
        String select = "SELECT " + keys + " FROM " + DuckDb.literal(sorted.get(0));
        assertThat(DUCK.rows(select)).isEqualTo(DUCK.rows(select + " ORDER BY " + keys));
        assertThat(Workbench.read(sorted, table.columns).stream().sorted().toList())
                .isEqualTo(table.described().stream().sorted().toList());
    }
}
