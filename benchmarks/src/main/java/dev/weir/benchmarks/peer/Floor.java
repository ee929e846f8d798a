package dev.weir.benchmarks.peer;

import java.io.Closeable;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** {@code CONSUMER_PROPERTIES TOPIC}: only counts. Two threads read half of the partitions each, as the loop's do. */
public final class Floor {
    private static final int THREADS = 2;

    interface Sink extends Closeable {
        void accept(ConsumerRecord<ByteBuffer, ByteBuffer> record) throws IOException;

        @Override
        default void close() throws IOException {}
    }

    private Floor() {}

    public static void main(String[] args) throws Exception {
        System.out.println(consume(args[0], args[1], thread -> record -> {}));
    }

    static long consume(String propertiesFile, String topic, IntFunction<Sink> sinks) throws Exception {
        Properties properties = new Properties();
        properties.load(new StringReader(Files.readString(Path.of(propertiesFile))));
        List<FutureTask<Long>> tasks = IntStream.range(0, THREADS)
                .mapToObj(thread -> new FutureTask<>(() -> read(properties, topic, thread, sinks.apply(thread))))
                .toList();
        tasks.forEach(task -> new Thread(task).start());
        long count = 0;
        for (FutureTask<Long> task : tasks) {
            count += task.get();
        }
        return count;
    }

    private static long read(Properties properties, String topic, int thread, Sink sink) throws IOException {
        long count = 0;
        try (sink;
                Consumer<ByteBuffer, ByteBuffer> consumer =
                        new KafkaConsumer<>(properties, new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
            List<TopicPartition> share = IntStream.range(
                            0, consumer.partitionsFor(topic).size())
                    .filter(i -> i % THREADS == thread)
                    .mapToObj(i -> new TopicPartition(topic, i))
                    .toList();
            consumer.assign(share);
            consumer.seekToBeginning(share);
            for (long total = consumer.endOffsets(share).values().stream()
                            .mapToLong(Long::longValue)
                            .sum();
                    count < total; ) {
                for (ConsumerRecord<ByteBuffer, ByteBuffer> record : consumer.poll(Duration.ofMillis(200))) {
                    sink.accept(record);
                    count++;
                }
            }
        }
        return count;
    }
}
