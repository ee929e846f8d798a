package dev.weir.columnar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.Version;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileBuffer;
import dev.weir.columnar.write.SealedFile;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.testkit.Checkout;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ColumnIndexValidator;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriterTest {
    private static final DuckDb DUCK = new DuckDb();

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void givesTheValuesAndStatisticsOfParquetAvro(int seed) throws IOException {
        RandomTable table = new RandomTable(seed, new int[] {1, 300, 9000, 55_000}[seed % 4], seed % 8 != 3);
        WriteOptions options = new WriteOptions(
                1L << 30,
                Compression.values()[seed / 2 % 4],
                seed % 3 == 0 ? TimestampEncoding.INT96 : TimestampEncoding.INT64,
                List.of());
        List<Path> ours = new Workbench(directory, seed % 5 < 2 ? 600_000 : 1L << 30).write(table, options);
        Path theirs =
                ReferenceWriter.write(directory.resolve("reference"), table.columns, table.rows, builder -> builder);

        assertThat(ours).hasSize(1);
        assertThat(Workbench.fingerprint(DUCK, ours)).isEqualTo(Workbench.fingerprint(DUCK, List.of(theirs)));
        assertThat(Workbench.read(ours, table.columns)).isEqualTo(table.described());
        List<ColumnChunkMetaData> actual = chunks(ours.get(0));
        List<ColumnChunkMetaData> expected = chunks(theirs);
        for (int i = 0; i < actual.size(); i++) {
            if (actual.get(i).getPrimitiveType().getPrimitiveTypeName() != PrimitiveTypeName.INT96) {
                assertThat(statistics(actual.get(i)))
                        .as(actual.get(i).getPath().toString())
                        .isEqualTo(statistics(expected.get(i)));
            }
        }
        assertThat(ColumnIndexValidator.checkContractViolations(new LocalInputFile(ours.get(0))))
                .isEmpty();
    }

    private static String statistics(ColumnChunkMetaData chunk) {
        Statistics<?> statistics = chunk.getStatistics();
        // The reference orders floats totally, so it keeps bounds beside a NaN, and the sign of a zero.
        String bounds = statistics.getNanCount() > 0
                ? ""
                : (statistics.minAsString() + " " + statistics.maxAsString()).replaceAll("-0\\.0\\b", "0.0");
        return chunk.getValueCount() + " " + statistics.getNumNulls() + " " + statistics.getNanCount() + " " + bounds;
    }

    private static List<ColumnChunkMetaData> chunks(Path file) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
            assertThat(reader.getRowGroups()).hasSize(1);
            return reader.getRowGroups().get(0).getColumns();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {21, 22, 23, 24})
    void fullFilesAreNinetyToAHundredPercentOfTheFileSize(int seed) throws IOException {
        RandomTable table = new RandomTable(seed, 70_000, seed % 2 == 0);
        long size = 600_000;
        List<Path> files = new Workbench(directory, 1L << 30)
                .write(
                        table,
                        new WriteOptions(
                                size,
                                Compression.values()[seed % 4],
                                TimestampEncoding.INT96,
                                seed > 22 ? List.of("c2") : List.of()));
        assertThat(files).hasSizeGreaterThan(1);
        for (Path file : files.subList(0, files.size() - 1)) {
            assertThat(Files.size(file)).isBetween(size * 9 / 10, size);
        }
        assertThat(Workbench.read(files, table.columns)).isEqualTo(table.described());
    }

    @Test
    void followsWhatImpalaHiveAndVerticaNeed() throws IOException {
        RandomTable table = new RandomTable(5, 30_000, true);
        Path file = new Workbench(directory, 1L << 30)
                .write(table, WriteOptions.DEFAULT)
                .get(0);
        String path = DuckDb.literal(file);
        assertThat(DUCK.row("SELECT created_by, num_row_groups FROM parquet_file_metadata(" + path + ")"))
                .matches("weir version \\S+ \\(build 0\\)\\|1");
        assertThat(DUCK.rows("SELECT decode(key), decode(value) FROM parquet_kv_metadata(" + path + ")"))
                .containsExactlyInAnyOrder(
                        "writer.time.zone|UTC", "writer.date.proleptic|true", "writer.zone.conversion.legacy|false");
        assertThat(DUCK.rows("SELECT name, type, type_length, repetition_type, converted_type FROM parquet_schema("
                        + path + ") WHERE name IN ('c6', 'c7', 'c9', 'c10', 'c11')"))
                .containsExactly(
                        "c6|INT96|NULL|OPTIONAL|NULL",
                        "c7|BYTE_ARRAY|NULL|OPTIONAL|UTF8",
                        "c9|FIXED_LEN_BYTE_ARRAY|2|OPTIONAL|DECIMAL",
                        "c10|FIXED_LEN_BYTE_ARRAY|8|OPTIONAL|DECIMAL",
                        "c11|FIXED_LEN_BYTE_ARRAY|16|OPTIONAL|DECIMAL");
        for (ColumnChunkMetaData chunk : chunks(file)) {
            assertThat(chunk.getCodec()).isEqualTo(CompressionCodecName.SNAPPY);
            assertThat(chunk.getEncodings()).map(Encoding::name).isSubsetOf("PLAIN", "PLAIN_DICTIONARY", "RLE");
            assertThat(chunk.getEncodingStats().usesV2Pages()).isFalse();
            assertThat(chunk.getOffsetIndexReference()).isNotNull();
        }
        try (ParquetFile parquet = ParquetFile.open(file)) {
            assertThat(parquet.footer().column_orders)
                    .allMatch(order -> order.isSetTYPE_ORDER() || !order.isSetIEEE_754_TOTAL_ORDER());
        }
    }

    @Test
    void bloomFiltersKeepEveryValueAndExcludeMostOthers() throws IOException {
        StructType columns = StructType.parse("id:bigint,name:string");
        List<List<Object>> rows = LongStream.range(0, 30_000)
                .mapToObj(i -> List.<Object>of(i * 2, "n" + i % 100 * 2))
                .toList();
        Path file = new Workbench(directory, 1L << 30)
                .write(
                        columns,
                        new WriteOptions(1L << 30, Compression.SNAPPY, TimestampEncoding.INT96, columns.names()),
                        series -> {
                            for (Batch batch : Workbench.batches(columns, rows)) {
                                series.append(batch);
                            }
                        })
                .get(0);
        int excluded = 0;
        for (int i = 0; i < 20; i++) {
            for (String probe : List.of("'id', " + i * 2999L + "::BIGINT", "'name', 'n" + i + "'")) {
                boolean excludes = DUCK.row("SELECT bloom_filter_excludes FROM parquet_bloom_probe("
                                + DuckDb.literal(file) + ", " + probe + ")")
                        .equals("true");
                assertThat(excludes && i % 2 == 0).as(probe).isFalse();
                excluded += excludes ? 1 : 0;
            }
        }
        assertThat(excluded).isGreaterThan(17);
    }

    @Test
    void manyBuffersStayWithinTheBudgetAndTakeNewColumns() throws IOException {
        RandomTable table = new RandomTable(3, 40_000, true);
        StructType narrow = new StructType(table.columns.fields().subList(0, 10));
        Workbench bench = new Workbench(directory, 4 << 20);
        List<Path> files = new ArrayList<>();
        try (BufferPool pool = new BufferPool(bench.budget, narrow, WriteOptions.DEFAULT)) {
            List<FileBuffer> buffers =
                    Stream.generate(pool::newBuffer).limit(50).toList();
            for (Batch batch : Workbench.batches(table.columns, table.rows)) {
                for (int i = 0; i < buffers.size(); i++) {
                    buffers.get(i)
                            .append(
                                    batch.select(pool.columns()),
                                    Batch.ALL_ROWS,
                                    batch.size * i / 50,
                                    batch.size * (i + 1) / 50);
                }
                pool.widen(table.columns);
                assertThat(pool.relieve()).isTrue();
                assertThat(bench.budget.usedBytes()).isLessThanOrEqualTo(4 << 20);
            }
            for (FileBuffer buffer : buffers) {
                try (SealedFile file = buffer.seal()) {
                    files.add(bench.save(file));
                }
            }
        }
        table.rows.subList(0, 1500).forEach(row -> Collections.fill(row.subList(10, row.size()), null));
        assertThat(Workbench.read(files, table.columns).stream().sorted().toList())
                .isEqualTo(table.described().stream().sorted().toList());
        assertThat(bench.budget.usedBytes()).isZero();
    }

    @Test
    void moreColumnsAndPartitionsThanTheBudgetHasWritersForStillGiveOneFileEach() throws IOException {
        StructType columns = StructType.parse(
                IntStream.range(0, 100).mapToObj(i -> "c" + i + ":bigint").collect(Collectors.joining(",")));
        int partitions = 100;
        List<List<Object>> rows = LongStream.range(0, 3000)
                .mapToObj(row -> LongStream.range(0, 100)
                        .<Object>mapToObj(column -> row * 1_000_003 + column)
                        .toList())
                .toList();
        // Their 10,000 writers would take five times this.
        Workbench bench = new Workbench(directory, 1 << 20);
        List<SealedFile> sealed = new ArrayList<>();
        try (BufferPool pool = new BufferPool(bench.budget, columns, WriteOptions.DEFAULT)) {
            List<FileBuffer> buffers =
                    Stream.generate(pool::newBuffer).limit(partitions).toList();
            for (Batch batch : Workbench.batches(columns, rows)) {
                for (int row = 0; row < batch.size; row++) {
                    buffers.get(row % partitions).append(batch, Batch.ALL_ROWS, row, row + 1);
                }
                assertThat(pool.relieve()).isTrue();
            }
            for (FileBuffer buffer : buffers) {
                sealed.add(buffer.seal());
                assertThat(bench.budget.usedBytes()).isLessThanOrEqualTo(1 << 20);
            }
        }
        List<Path> files = new ArrayList<>();
        for (SealedFile file : sealed) {
            try (file) {
                files.add(bench.save(file));
            }
        }
        assertThat(DUCK.row(
                        "SELECT count(*), sum(c0), max(c99), count(DISTINCT (filename, c0 % 100)) FROM read_parquet("
                                + files.stream().map(DuckDb::literal).toList() + ")"))
                .isEqualTo("3000|" + 2999 * 1500 * 1_000_003L + "|" + (2999 * 1_000_003L + 99) + "|" + partitions);
        assertThat(bench.budget.usedBytes()).isZero();
    }

    @Test
    void rowsThatWaitForWritersKeepTheirOrderAndTheFileSize() throws IOException {
        RandomTable table = new RandomTable(7, 9000, true);
        Workbench bench = new Workbench(directory, 8000);
        List<Path> files = bench.write(table.columns, WriteOptions.DEFAULT.withFileBytes(600_000), series -> {
            FileBuffer rival = series.pool().newBuffer();
            for (Batch batch : Workbench.batches(table.columns, table.rows)) {
                for (int at = 0; at < batch.size; ) {
                    at += series.buffer().append(batch, Batch.ALL_ROWS, at, batch.size);
                    if (series.buffer().isFull()) {
                        series.endFile();
                    }
                }
            }
            rival.discard();
        });
        assertThat(files).hasSizeGreaterThan(1).allMatch(file -> file.toFile().length() <= 600_000);
        assertThat(Workbench.read(files, table.columns)).isEqualTo(table.described());
    }

    @Test
    void manyBuffersDoNotFollowAWideningThatTheirWritersHaveNoRoomFor() throws IOException {
        StructType narrow = StructType.parse("c0:int");
        Batch row = Workbench.batches(narrow, List.of(List.of(1))).get(0);
        try (BufferPool pool = new BufferPool(new Workbench(directory, 1 << 20).budget, narrow, WriteOptions.DEFAULT)) {
            for (int i = 0; i < 100; i++) {
                pool.newBuffer().append(row, Batch.ALL_ROWS, 0, 1);
            }
            assertThat(pool.canWidenOpenBuffers(StructType.parse("c0:int,c1:int")))
                    .isTrue();
            assertThat(pool.canWidenOpenBuffers(StructType.parse("c0:int,c1:int,c2:int,c3:int")))
                    .isFalse();
        }
    }

    @Test
    void aListOfManyDistinctValuesKeepsItsDictionary() throws IOException {
        StructType columns = StructType.parse("prices:array<double>");
        Random random = new Random(1);
        List<List<Object>> rows = Stream.generate(() -> List.<Object>of(random.ints(8, 0, 100_000)
                        .mapToObj(cents -> cents / 100.0)
                        .toList()))
                .limit(45_000)
                .toList();
        List<Path> ours = new Workbench(directory, 1L << 30).write(columns, WriteOptions.DEFAULT, series -> {
            for (Batch batch : Workbench.batches(columns, rows)) {
                series.append(batch);
            }
        });
        Path theirs = ReferenceWriter.write(directory.resolve("reference"), columns, rows, builder -> builder);
        assertThat(Workbench.fingerprint(DUCK, ours)).isEqualTo(Workbench.fingerprint(DUCK, List.of(theirs)));
        assertThat(chunks(ours.get(0)).get(0).getEncodingStats().hasNonDictionaryEncodedPages())
                .isFalse();
    }

    @Test
    void textsThatDifferInOneByteGetCodesOfTheirOwn() throws IOException {
        StructType columns = StructType.parse("short:string,medium:string,long:string");
        Random random = new Random(1);
        List<List<Object>> rows = Stream.generate(() -> Stream.of(8, 25, 60)
                        .<Object>map(limit -> {
                            char[] text = new char[random.nextInt(limit)];
                            if (text.length > 0) {
                                text[random.nextInt(text.length)] = (char) random.nextInt(3);
                            }
                            return new String(text);
                        })
                        .toList())
                .limit(19_000)
                .toList();
        List<Path> files = new Workbench(directory, 1L << 30).write(columns, WriteOptions.DEFAULT, series -> {
            for (Batch batch : Workbench.batches(columns, rows)) {
                series.append(batch);
            }
        });
        assertThat(chunks(files.get(0))).allMatch(ColumnChunkMetaData::hasDictionaryPage);
        assertThat(Workbench.read(files, columns))
                .isEqualTo(rows.stream().map(RandomTable::describe).toList());
    }

    @Test
    void theVersionIsTheBuilds() throws IOException {
        assertThat(Files.readString(Checkout.path("pom.xml")))
                .contains("<artifactId>weir</artifactId>\n  <version>" + Version.NUMBER + "<");
    }
}
