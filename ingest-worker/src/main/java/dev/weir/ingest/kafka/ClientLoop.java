package dev.weir.ingest.kafka;

import dev.weir.base.ServiceLoop;
import dev.weir.base.Task;
import java.time.Duration;

/** Work with a Kafka client that all tables share. It goes in steps, on a thread of its own or in a simulation. */
public interface ClientLoop extends AutoCloseable {
    Duration HUNG_AFTER = Duration.ofMinutes(15);

    static ServiceLoop newLoop(String name) {
        return new ServiceLoop(name, Duration.ofSeconds(3)).hungAfter(HUNG_AFTER);
    }

    /** Of its thread. */
    String name();

    ServiceLoop loop();

    /** Returns how long to rest before the next. */
    Duration step();

    /** Ends a step that waits for Kafka. Safe from any thread. */
    void wake();

    @Override
    void close();

    default Task start() {
        return Task.start(name(), () -> {
            try (this) {
                loop().run(this::step);
            }
        });
    }

    default void stop() {
        loop().stop();
        wake();
    }
}
