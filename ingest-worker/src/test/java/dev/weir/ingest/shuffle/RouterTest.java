package dev.weir.ingest.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;

@SuppressWarnings("JavaLangClash")
class RouterTest {
    private static final Uuid TOPIC = new Uuid(1, 2);

    /** The consumer's view of a gap can be out of date, as when it lost the partition and got it back further on. */
    @Test
    void reportsAsAGapOnlyWhatHoldsNoRecord() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            TreeSet<Long> log = random.longs(40, 0, 100).boxed().collect(Collectors.toCollection(TreeSet::new));
            MockProcessorContext<Router.Routed, byte[]> context = new MockProcessorContext<>();
            context.setRecordMetadata("t", 3, 0);
            context.setCurrentSystemTimeMs(0);
            Router router = new Router((record, now) -> (int) record.offset() % 5 - 1);
            router.init(context);
            List<Origin> sent = new ArrayList<>();
            long from = Long.MAX_VALUE;
            int trueGaps = 0;
            boolean fresh = true;
            for (Long offset = log.first(); offset != null; offset = log.higher(offset)) {
                if (random.nextInt(6) == 0) {
                    router.init(context);
                    fresh = true;
                    continue;
                }
                ByteBuffer key = random.nextBoolean()
                        ? null
                        : ByteBuffer.wrap(
                                ("k" + offset).substring(random.nextInt(3)).getBytes(UTF_8));
                Origin origin = new Origin(
                        TOPIC, 3, offset, Math.min(from, offset), false, random.nextLong(), random.nextInt(9) - 1, key);
                router.process(new Record<>(origin.toBytes(), new byte[1], 0));
                sent.add(origin.withoutGap());
                trueGaps += fresh ? 0 : (int) (offset - from);
                from = offset + 1;
                fresh = false;
            }
            List<Router.Routed> routed = context.forwarded().stream()
                    .<Router.Routed>map(each -> each.record().key())
                    .toList();
            assertThat(routed).map(each -> each.origin().withoutGap()).isEqualTo(sent);
            assertThat(routed)
                    .as("seed %d", seed)
                    .allMatch(each -> each.lane() >= 0
                            && log.subSet(each.origin().gapFrom(), each.origin().offset())
                                    .isEmpty());
            assertThat(routed.stream()
                            .mapToLong(each ->
                                    each.origin().offset() - each.origin().gapFrom())
                            .sum())
                    .isEqualTo(trueGaps);
        }
    }
}
