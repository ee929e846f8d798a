package dev.weir.table.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.weir.table.definition.TableDefinition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Retires files and adds others, which lie in the side directory of this generation. Files appended meanwhile stay.
 *
 * @param base the ledger version that the rewrite read
 * @param definition if not null, the table's definition from this commit on; it creates a table that does not exist
 * @param sources if not null, the table's offsets from this commit on, which ends a suspension
 * @param deadLetters if not null, those that an undone drop had taken, as {@link Head#deadLetters} counts them
 */
public record Rewrite(
        Operation operation,
        long base,
        String generation,
        List<Part> parts,
        @Nullable TableDefinition definition,
        @Nullable List<Source> sources,
        @Nullable Loaded loaded,
        @Nullable Map<Long, Long> deadLetters)
        implements Action {

    public enum Operation {
        COMPACT,
        RETENTION,
        OVERWRITE,
        UPDATE,
        DELETE,
        MERGE,
        ALTER,
        UNDO
    }

    /**
     * @param drop whether the partition itself goes, if no file is left in it
     * @param keepFiles whether the files that leave the table are left to their owner
     */
    public record Part(
            String partition,
            List<String> retired,
            List<DataFile> added,
            boolean drop,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean keepFiles) {
        public Part(String partition, List<String> retired, List<DataFile> added, boolean drop) {
            this(partition, retired, added, drop, false);
        }
    }

    public Rewrite(
            Operation operation, long base, String generation, List<Part> parts, @Nullable TableDefinition definition) {
        this(operation, base, generation, parts, definition, null, null, null);
    }

    @Override
    public void check(Head head) {
        head.checkNotFenced(FileNames.seenBy(generation));
        if (definition == null ? head.layout() > base || !head.exists() : head.definedAt() > base) {
            throw new CommitRefusedException("the table was dropped or its columns changed meanwhile");
        }
        if (operation == Operation.OVERWRITE && head.purgedAt() > base) {
            // The purge may have forgotten a partition that another rewrite changed.
            throw new CommitRefusedException("the table was purged meanwhile");
        }
        if (operation == Operation.MERGE && head.mergedAt() > base) {
            throw new CommitRefusedException("another MERGE changed the table meanwhile");
        }
        if (operation == Operation.UNDO
                && (head.layout() > base
                        || head.edited() == null
                        || head.edited().version() > base)) {
            throw new CommitRefusedException("the table was edited, merged or purged meanwhile");
        }
        if (loaded != null) {
            loaded.check(head);
        }
        if (definition != null) {
            definition.validate();
        }
    }

    /** The checks that need the list of files. */
    public void check(Snapshot snapshot) {
        for (Part part : parts) {
            Partition partition = snapshot.partition(part.partition());
            if (!part.retired().stream().allMatch(partition.files()::containsKey)
                    || (operation == Operation.OVERWRITE && partition.rewrittenAt() > base)) {
                throw new CommitRefusedException("another rewrite changed " + partition.describe() + " meanwhile");
            }
            // Sync may have adopted the very files that an undo takes back from their owner.
            if ((part.keepFiles()
                            || (operation == Operation.UNDO
                                    && !partition.released().isEmpty()))
                    && partition.appendedAt() > base) {
                throw new CommitRefusedException(partition.describe() + " got more files meanwhile");
            }
        }
        TableDefinition current = snapshot.head().definition();
        if (definition != null && current != null && !definition.onlyAppendsTo(current)) {
            long retired =
                    parts.stream().mapToLong(part -> part.retired().size()).sum();
            // An undo leaves the files that never had the columns which it takes away.
            if (operation == Operation.UNDO
                    ? !snapshot.changedSince(base).isEmpty()
                    : retired != snapshot.files().count()) {
                throw new CommitRefusedException("files with the old column types were added meanwhile");
            }
        }
    }

    @Override
    public void applyTo(Head.Builder head) {
        if (definition != null) {
            head.define(definition);
        }
        if (operation == Operation.MERGE) {
            head.mergedAt = head.version;
        }
        if (deadLetters != null) {
            head.deadLetters.putAll(deadLetters);
        }
        if (sources != null) {
            head.suspend(false);
            head.sources.clear();
            sources.forEach(source -> head.sources.put(source.key(), source));
        }
    }

    @Override
    public boolean needsNewestFormat() {
        return sources != null
                || operation == Operation.UNDO
                || (definition != null && definition.isIceberg())
                || loaded != null
                || parts.stream().anyMatch(Part::keepFiles);
    }

    @Override
    public List<DataFile> added() {
        return parts.stream().flatMap(part -> part.added().stream()).toList();
    }
}
