package dev.weir.formats.registry;

import static java.util.stream.Collectors.joining;

import dev.weir.formats.BadRecordException;
import dev.weir.formats.BadRecordException.Kind;
import dev.weir.formats.Payload;
import dev.weir.formats.SchemaConflictException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses among readings that the settings leave open, by elimination and never by likelihood.
 *
 * <p>The first record that only one reading explains settles the choice; if several explain it, the table stops. The
 * rivals are still tried on every later record, and one that a rival explains is set aside.
 */
final class Choice<S extends WriterSchema> {
    private static final Logger LOG = LoggerFactory.getLogger(Choice.class);

    private final List<Reading<S>> readings;
    private final String subject;
    private @Nullable Reading<S> settled;

    /** @param subject what the readings are of, for messages */
    Choice(List<Reading<S>> readings, String subject) {
        this.readings = readings;
        this.subject = subject;
        this.settled = readings.size() == 1 ? readings.get(0) : null;
    }

    @SuppressWarnings("ReferenceEquality") // the choice is one of the readings
    Reading<S> of(Payload payload) throws BadRecordException {
        Reading<S> chosen = settled;
        if (chosen == null) {
            return settle(payload);
        }
        for (int i = 0; i < readings.size(); i++) {
            Reading<S> rival = readings.get(i);
            if (rival != chosen && explains(rival, payload)) {
                throw new BadRecordException(
                        Kind.SCHEMA,
                        "the record can be read with " + rival.setting() + ", and earlier ones only with "
                                + chosen.setting() + "; set the right one, then replay it");
            }
        }
        return chosen;
    }

    private Reading<S> settle(Payload payload) throws BadRecordException {
        List<Reading<S>> possible =
                readings.stream().filter(reading -> explains(reading, payload)).toList();
        if (possible.isEmpty()) {
            throw new BadRecordException(
                    Kind.MALFORMED, "the record does not match " + subject + " with " + settings(readings));
        }
        if (possible.size() > 1) {
            throw new SchemaConflictException("a record matches " + subject + " with " + settings(possible)
                    + ", and these give different rows; set the one that the producer uses");
        }
        Reading<S> only = possible.get(0);
        LOG.info("Records match {} only with {}; set that to save checking each of them", subject, only.setting());
        settled = only;
        return only;
    }

    private boolean explains(Reading<S> reading, Payload payload) {
        return Prefix.isPresent(payload, reading.prefixBytes())
                && reading.schema().explains(payload, reading.prefixBytes());
    }

    private String settings(List<Reading<S>> options) {
        return options.stream().map(Reading::setting).collect(joining(" or "));
    }
}
