package dev.weir.ingest.kafka;

import dev.weir.base.WeirException;

/** The cluster gave no answer. A running worker waits for it. */
public final class KafkaUnavailableException extends WeirException {
    public KafkaUnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
