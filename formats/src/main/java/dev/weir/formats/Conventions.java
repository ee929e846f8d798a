package dev.weir.formats;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.type.StructType;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Convention} of each column of one table. A column's is settled once, so that no value is guessed at alone.
 * One thread uses it at a time.
 */
public final class Conventions {
    private static final String PROPERTY = "convention.";

    private final boolean bySample;
    private final Map<String, Column> columns = new HashMap<>();
    private Queue<Outgrown> outgrown = new ConcurrentLinkedQueue<>();
    private boolean waiting;

    private Conventions(boolean bySample) {
        this.bySample = bySample;
    }

    /** For one pass over a file: the first value that suggests a convention settles it. */
    public static Conventions byFirstValue() {
        return new Conventions(false);
    }

    /** For a table, whose workers must agree: a record waits until {@link #settle} has seen a sample. */
    public static Conventions bySample() {
        return new Conventions(true);
    }

    /** For another thread's part of the same pass. A value that would settle anything more has to wait. */
    public Conventions settledSoFar() {
        Conventions copy = bySample();
        columns.forEach((path, column) -> {
            copy.column(path).settled = column.settled;
            copy.column(path).warned = column.warned;
        });
        return copy;
    }

    /** Whether a table's property is one that {@link #settle} made. */
    public static boolean owns(String property) {
        return property.startsWith(PROPERTY);
    }

    public Column column(String path) {
        return columns.computeIfAbsent(path, unused -> new Column());
    }

    /** Forgets what was settled, and takes what a table's properties say. */
    public void restore(Map<String, String> properties) {
        columns.values().forEach(column -> column.settled = null);
        properties.forEach((property, name) -> {
            if (owns(property)) {
                column(property.substring(PROPERTY.length())).settled =
                        Convention.valueOf(name.toUpperCase(Locale.ROOT));
            }
        });
    }

    /** A record's schema has a wider type than its column, though its values may fit. */
    public void note(Outgrown column) {
        if (!outgrown.contains(column)) {
            outgrown.add(column);
        }
    }

    /** For a second thread that decodes for the same table. */
    public void noteIn(Conventions first) {
        outgrown = first.outgrown;
    }

    /** The next that was noted, or null. */
    public @Nullable Outgrown takeOutgrown() {
        return outgrown.poll();
    }

    /** Whether a value has had to wait since the last call. Its row is then of no use. */
    public boolean takeWaiting() {
        boolean was = waiting;
        waiting = false;
        return was;
    }

    /** A table's properties, with the convention that most of the sample suggests for each column that had none. */
    public Map<String, String> settle(
            Map<String, String> properties, RecordFormat format, StructType of, List<? extends Payload> sample) {
        restore(properties);
        columns.values().forEach(column -> column.votes.clear());
        Batch trial = new Batch(of, 1);
        RecordDecoder decoder = format.decoder(trial, this);
        for (Payload payload : sample) {
            try {
                trial.size = 1;
                trial.clear();
                decoder.decode(payload, 0);
            } catch (BadRecordException | SchemaConflictException e) {
                // Met again, and dealt with, when the record's turn comes.
            }
        }
        waiting = false;
        Map<String, String> all = new HashMap<>(properties);
        columns.forEach((path, column) -> {
            Convention chosen = column.count();
            if (chosen != null) {
                all.put(PROPERTY + path, chosen.name().toLowerCase(Locale.ROOT));
            }
        });
        return all;
    }

    public final class Column {
        private final Map<Convention, Integer> votes = new EnumMap<>(Convention.class);
        private @Nullable Convention settled;
        private boolean met;
        private boolean sampled;
        private boolean warned;

        /** True only the first time. */
        public boolean takeWarning() {
            boolean first = !warned;
            warned = true;
            return first;
        }

        public @Nullable Convention settled() {
            return settled;
        }

        /**
         * Notes a value of a column that is not settled. Unless the record must wait, the caller asks for {@link
         * #settled} again, and refuses the value if there is still none.
         *
         * @param suggested the convention that alone makes sense of the value, if one does
         */
        public boolean mustWait(@Nullable Convention suggested) {
            if (!bySample) {
                settled = suggested;
                return false;
            }
            met = true;
            if (suggested != null) {
                votes.merge(suggested, 1, Integer::sum);
            }
            // One sample is taken for values that suggest nothing, or each of them would cost another.
            boolean waits = suggested != null || !sampled;
            waiting |= waits;
            return waits;
        }

        /** A tie goes to the finer unit, in which the rival's values are refused rather than misread. */
        private @Nullable Convention count() {
            sampled = met;
            int most = 0;
            for (Map.Entry<Convention, Integer> vote : votes.entrySet()) {
                if (vote.getValue() >= most) {
                    most = vote.getValue();
                    settled = vote.getKey();
                }
            }
            return settled;
        }
    }
}
