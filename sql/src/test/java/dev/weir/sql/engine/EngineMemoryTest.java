package dev.weir.sql.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.sql.Bench;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.parquet.format.RowGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineMemoryTest {
    @TempDir
    Path root;

    @Test
    void longRowsGetMoreThanTheUsualMemory() throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql("CREATE TABLE t (id INT, s STRING); INSERT INTO t SELECT i::INT, 'x' FROM range(30) r(i)");
            bench.sql("UPDATE t SET s = concat(id::STRING, repeat(s, 6000000))");
            assertThat(bench.onDisk("t", "count(*) FILTER (s = id || repeat('x', 6000000))"))
                    .containsExactly("30");
        }
    }

    @Test
    void rowsThatCannotFitAreRefusedByTheirFooter() throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql("CREATE TABLE t (id INT, s STRING); INSERT INTO t VALUES (1, 'x'), (2, 'y')");
            EngineMemory memory = new EngineMemory(bench.budget);
            try (ParquetFile file = ParquetFile.open(
                    Path.of(bench.table("t").location(), bench.files("t").get(0).name()))) {
                List<RowGroup> groups = file.footer().row_groups;
                groups.get(0).columns.get(1).meta_data.total_uncompressed_size = memory.mostBytes() + 2;
                memory.requireRoomFor(file, groups, StructType.parse("id:int"));
                assertThatThrownBy(() -> memory.requireRoomFor(file, groups, file.columns()))
                        .hasMessageContainingAll("2 rows", file.name(), "WEIR_OPTS");
            }
        }
    }
}
