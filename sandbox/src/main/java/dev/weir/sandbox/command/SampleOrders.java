package dev.weir.sandbox.command;

import dev.weir.sandbox.KafkaBroker;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends made-up orders of the last three days, and keeps their true totals. */
final class SampleOrders implements AutoCloseable {
    static final String TOPIC = "orders";
    private static final List<String> COUNTRIES = List.of("DE", "FR", "JP", "US");

    long count;
    long cents;
    long countInGermany;

    private final Producer<String, String> producer;
    private final SplittableRandom random = new SplittableRandom(1);
    private final Instant today = Instant.now().truncatedTo(ChronoUnit.DAYS);

    SampleOrders(KafkaBroker kafka) throws IOException, InterruptedException {
        kafka.createTopic(TOPIC, 4);
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.bootstrapServers()), new StringSerializer(), new StringSerializer());
    }

    void send(int orders) {
        for (int i = 0; i < orders; i++) {
            long amount = random.nextLong(100, 50_000);
            String country = COUNTRIES.get(random.nextInt(COUNTRIES.size()));
            var unused = producer.send(new ProducerRecord<>(
                    TOPIC,
                    Long.toString(++count),
                    "{\"id\":" + count + ",\"amount\":" + BigDecimal.valueOf(amount, 2) + ",\"country\":\"" + country
                            + "\",\"ts\":\"" + today.minusSeconds(random.nextLong(1, 3 * 86_400)) + "\"}"));
            cents += amount;
            countInGermany += country.equals("DE") ? 1 : 0;
        }
        producer.flush();
    }

    @Override
    public void close() {
        producer.close();
    }
}
