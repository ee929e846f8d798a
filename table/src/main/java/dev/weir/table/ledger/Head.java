package dev.weir.table.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.weir.base.WeirException;
import dev.weir.table.definition.TableDefinition;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that a writer needs of the ledger. It lists no live files, so it does not grow with the table.
 *
 * @param table the ledger's id; empty before the first commit
 * @param definition null before the table is created and after it is dropped
 * @param definedAt the commit that last changed the definition
 * @param layout the commit that last changed it by more than appending columns
 * @param mergedAt the last MERGE
 * @param fence files and generations whose writer had seen less than this version are refused
 * @param sources by {@link Source#key}
 * @param deadLetters the count not yet replayed, by the commit that wrote them
 * @param unpublished by commit, the files that may still be in staging
 * @param loadedAt the last commit that lists {@link Loaded} files, or 0
 * @param suspended whether its rows may not be those of its offsets, as after a drop, so that no record may land
 * @param handedOver while an Iceberg table serves the name, the commit that defined it; otherwise 0
 * @param edited null if there has been none, or none that could still be taken back
 * @param trimsFrom the first {@link Trim}, or 0
 * @param purgedAt nothing up to this version can be read or undone any more
 */
public record Head(
        String table,
        long version,
        long timeMillis,
        @Nullable TableDefinition definition,
        long definedAt,
        long layout,
        long mergedAt,
        long fence,
        Map<String, Source> sources,
        Map<Long, Long> deadLetters,
        Map<Long, Append> unpublished,
        long tombstones,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long loadedAt,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean suspended,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long handedOver,
        Edit.@Nullable Last edited,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long trimsFrom,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long purgedAt) {

    static final Head EMPTY =
            new Head("", 0, 0, null, 0, 0, 0, 0, Map.of(), Map.of(), Map.of(), 0, 0, false, 0, null, 0, 0);

    public boolean exists() {
        return definition != null;
    }

    /** Whether it was dropped, and that is its last recorded edit. */
    public boolean endedByEdit() {
        return !exists() && edited != null && edited.kind() == Edit.DROP_TABLE && edited.version() == definedAt;
    }

    /** Whether Kafka feeds it, or did until it was suspended. */
    public boolean isFed() {
        return suspended || !sources.isEmpty();
    }

    public TableDefinition requireDefinition() {
        if (definition == null) {
            throw new WeirException("the table does not exist, or has been dropped");
        }
        return definition;
    }

    public OffsetSet offsets(String topicId, int partition) {
        Source source = sources.get(Source.key(topicId, partition));
        return source == null ? OffsetSet.EMPTY : source.offsets();
    }

    public long deadLetterCount() {
        return deadLetters.values().stream().mapToLong(Long::longValue).sum();
    }

    /**
     * The event time that every Kafka partition has passed, or 0. An idle partition holds nothing back, but silence
     * alone never moves it beyond the latest event.
     */
    public long watermarkMillis() {
        Collection<Source> all = suspended ? List.of() : sources.values();
        return all.stream()
                .filter(source -> !source.idle())
                .mapToLong(Source::eventTimeMillis)
                .min()
                .orElseGet(() ->
                        all.stream().mapToLong(Source::eventTimeMillis).max().orElse(0));
    }

    public void checkNotFenced(long seen) {
        if (seen < fence) {
            throw new CommitRefusedException("the files took so long that they were cleaned up as abandoned");
        }
    }

    /** Whether the table is an Iceberg table, or becoming one. Its ledger then takes no commit but a {@link Handover}. */
    public boolean isIceberg() {
        return handedOver != 0 || (definition != null && definition.isIceberg());
    }

    /**
     * The head once other engines have committed, in a format that lets them.
     *
     * @param rowsLost whether they took back commits whose offsets this head has
     */
    public Head afterOthers(long reached, long millis, @Nullable TableDefinition now, boolean rowsLost) {
        boolean redefined = !Objects.equals(now, definition);
        boolean suspends = rowsLost && !suspended;
        Builder next = new Builder(this, redefined || suspends ? version + 1 : version);
        if (redefined) {
            next.define(now);
        }
        if (suspends) {
            next.suspend(true);
        }
        next.version = Math.max(next.version, reached);
        return next.build(table, millis);
    }

    /** This head's offsets and loads under an earlier version's number and columns, in a format that keeps no earlier heads. */
    public Head asOf(long earlier, long millis, TableDefinition then) {
        Builder past = new Builder(this, earlier);
        past.definition = then;
        return past.build(table, millis);
    }

    /** The head that the next commit makes, in a format that keeps no entries. */
    public Head after(Action change, @Nullable Edit edit, long millis) {
        return apply(new Entry(LedgerJson.FORMAT, table, version + 1, "", millis, change, edit));
    }

    public Head apply(Entry entry) {
        Builder next = new Builder(this, entry.version());
        entry.change().applyTo(next);
        if (entry.change().loaded() != null) {
            next.loadedAt = next.version;
        }
        if (entry.edit() != null) {
            next.edited = new Edit.Last(entry.edit(), next.version, entry.timeMillis());
        } else if (next.mergedAt == next.version) {
            // No edit can be taken back from under a keyed merge.
            next.edited = null;
        }
        return next.build(entry.table(), entry.timeMillis());
    }

    /** The head that an entry makes, while its action is applied. */
    public static final class Builder {
        long version;
        private @Nullable TableDefinition definition;
        private long definedAt;
        long layout;
        long mergedAt;
        long fence;
        final Map<String, Source> sources;
        final Map<Long, Long> deadLetters;
        final Map<Long, Append> unpublished;
        long tombstones;
        private long loadedAt;
        private boolean suspended;
        long handedOver;
        Edit.@Nullable Last edited;
        long trimsFrom;
        long purgedAt;

        private Builder(Head before, long version) {
            this.version = version;
            definition = before.definition;
            definedAt = before.definedAt;
            layout = before.layout;
            mergedAt = before.mergedAt;
            fence = before.fence;
            sources = new TreeMap<>(before.sources);
            deadLetters = new TreeMap<>(before.deadLetters);
            unpublished = new TreeMap<>(before.unpublished);
            tombstones = before.tombstones;
            loadedAt = before.loadedAt;
            suspended = before.suspended;
            handedOver = before.handedOver;
            edited = before.edited;
            trimsFrom = before.trimsFrom;
            purgedAt = before.purgedAt;
        }

        void define(@Nullable TableDefinition next) {
            // Creating keeps the layout: a worker may have committed dead letters before it could infer any column.
            if (next == null
                    || (definition != null
                            && (!next.onlyAppendsTo(definition)
                                    || (next.isIceberg() != definition.isIceberg()
                                            && !next.buckets().isEmpty())))) {
                layout = version;
            }
            // A drop keeps them, for a copy that takes the table's place.
            if (definition == null) {
                loadedAt = 0;
            }
            definition = next;
            definedAt = version;
        }

        void thaw() {
            definition = Objects.requireNonNull(definition).withProperty(TableDefinition.FORMAT, null);
            definedAt = version;
        }

        /** Whatever a worker had read before counts for nothing. */
        void suspend(boolean now) {
            suspended = now;
            layout = version;
        }

        private Head build(String table, long timeMillis) {
            return new Head(
                    table,
                    version,
                    timeMillis,
                    definition,
                    definedAt,
                    layout,
                    mergedAt,
                    fence,
                    sources,
                    deadLetters,
                    unpublished,
                    tombstones,
                    loadedAt,
                    suspended,
                    handedOver,
                    edited,
                    trimsFrom,
                    purgedAt);
        }
    }
}
