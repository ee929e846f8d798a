package dev.weir.columnar.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.type.StructType;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MemoryRunTest {
    @Test
    void countsTheBlocksThatLongRowsStretch() {
        StructType columns = StructType.parse("text:string");
        Batch batch = new Batch(columns);
        ((LeafVector) batch.vectors[0]).set(batch.size++, batch.heap.append(new byte[100_000]));
        MemoryRun run = new MemoryRun(new RowOrder(StructType.parse("text:string"), List.of("text")));
        for (int i = 0; i < 100; i++) {
            run.add(batch);
        }
        run.sort();
        Set<byte[]> blocks = Collections.newSetFromMap(new IdentityHashMap<>());
        while (run.advance()) {
            blocks.add(run.bytes);
        }
        long allocated = blocks.stream().mapToLong(block -> block.length).sum();
        assertThat(run.heldBytes()).isGreaterThan(allocated * 95 / 100);
    }
}
