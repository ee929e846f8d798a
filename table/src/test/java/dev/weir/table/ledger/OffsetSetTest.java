package dev.weir.table.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OffsetSetTest {
    private static final int SPAN = 60;

    @ParameterizedTest
    @ValueSource(longs = {0, (1L << 31) - 30, (1L << 32) - 30, (7L << 32) - 1})
    void behavesAsASetOfNumbers(long base) {
        Random random = new Random(base);
        for (int round = 0; round < 400; round++) {
            TreeSet<Long> left = new TreeSet<>();
            TreeSet<Long> right = new TreeSet<>();
            OffsetSet one = fill(random, base, left);
            OffsetSet other = fill(random, base, right);
            assertThat(one.intersects(other)).isEqualTo(!Collections.disjoint(left, right));
            OffsetSet rest = one.union(OffsetSet.below(base)).minus(other.union(OffsetSet.below(base)));
            assertThat(LongStream.range(base, base + SPAN)
                            .filter(rest::contains)
                            .boxed()
                            .toList())
                    .isEqualTo(left.stream()
                            .filter(offset -> !right.contains(offset))
                            .toList())
                    .hasSize((int) rest.count());
            left.addAll(right);
            OffsetSet all = one.union(other).union(OffsetSet.below(base));
            OffsetSet missing = all.missing(0, base + SPAN);
            for (long offset = base; offset < base + SPAN; offset++) {
                assertThat(all.contains(offset))
                        .isEqualTo(left.contains(offset))
                        .isNotEqualTo(missing.contains(offset));
            }
            assertThat(all.floor())
                    .isEqualTo(LongStream.iterate(base, offset -> offset + 1)
                            .filter(offset -> !left.contains(offset))
                            .findFirst()
                            .orElseThrow());
            assertThat(all.count()).isEqualTo(base + left.size());
            assertThat(all.end()).isEqualTo(left.isEmpty() ? base : left.last() + 1);
            assertThat(OffsetSet.parse(all.toString())).isEqualTo(all);
            assertThat(OffsetSet.parse(one.toString())).isEqualTo(one);
        }
    }

    private static OffsetSet fill(Random random, long base, Set<Long> model) {
        OffsetSet.Builder builder = new OffsetSet.Builder();
        for (int i = random.nextInt(5); i > 0; i--) {
            long from = base + (random.nextInt(4) == 0 ? 0 : random.nextInt(SPAN - 20));
            long to = from + 1 + random.nextInt(random.nextBoolean() ? 1 : 20);
            if (to == from + 1) {
                builder.add(from);
            } else {
                builder.addRange(from, to);
            }
            LongStream.range(from, to).forEach(model::add);
        }
        return builder.build();
    }
}
