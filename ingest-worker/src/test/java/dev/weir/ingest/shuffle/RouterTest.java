package dev.weir.ingest.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.ingest.kafka.RecordPayload;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;

@SuppressWarnings("JavaLangClash")
class RouterTest {
    private static final int END = 100;

    /** Polls end anywhere, with or without having advanced, and the consumer is moved as Streams and the ledger move it. */
    @Test
    void forwardsEachRecordAndReportsAsAGapOnlyWhatHoldsNone() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            boolean moves = seed % 2 == 0;
            TreeSet<Long> log = random.longs(60, 0, END).boxed().collect(Collectors.toCollection(TreeSet::new));
            log.add(0L);
            MockProcessorContext<Router.Routed, byte[]> context = new MockProcessorContext<>();
            context.setRecordMetadata("t", 3, 0);
            context.setCurrentSystemTimeMs(0);
            Router router = new Router((record, now) -> (int) record.offset() % 5 - 1);
            router.init(context);
            Stamper stamper = new Stamper(new TopicPartition("t", 3), new Uuid(1, 2));
            List<Long> read = new ArrayList<>();
            for (long position = 0; position < END; ) {
                if (moves && random.nextInt(3) == 0) {
                    position = Math.max(0, position + random.nextInt(-4, 6));
                    if (random.nextBoolean()) {
                        router.init(context);
                    } else {
                        stamper.moved();
                    }
                }
                long end = position + random.nextInt(5);
                read.addAll(log.subSet(position, end));
                stamper.stamp(
                                log.subSet(position, end).stream()
                                        .map(offset -> new ConsumerRecord<>("t", 3, offset, key(offset), new byte[1]))
                                        .toList(),
                                new OffsetAndMetadata(end))
                        .forEach(record -> router.process(new Record<>(record.key(), record.value(), 0)));
                position = end;
            }

            List<Long> forwarded = new ArrayList<>();
            List<Long> gaps = new ArrayList<>();
            for (var each : context.forwarded()) {
                Provenance origin = Provenance.parse(
                        ByteBuffer.wrap(each.record().key().origin().toBytes()));
                assertThat(each.record().key().lane()).isBetween(0, 3);
                LongStream.range(origin.gapFrom(), origin.offset() + (origin.isGap() ? 1 : 0))
                        .forEach(gaps::add);
                if (!origin.isGap()) {
                    forwarded.add(origin.offset());
                    assertThat(RecordPayload.bytes(origin.key())).isEqualTo(key(origin.offset()));
                }
            }
            assertThat(forwarded).as("seed %d", seed).isEqualTo(read);
            assertThat(gaps).as("seed %d", seed).noneMatch(log::contains);
            if (!moves) {
                assertThat(gaps.stream().filter(offset -> offset < END))
                        .as("seed %d", seed)
                        .hasSize(END - log.size())
                        .doesNotHaveDuplicates();
            }
        }
    }

    private static byte[] key(long offset) {
        return offset % 3 == 0 ? null : "k".repeat((int) offset % 4).getBytes(UTF_8);
    }
}
