package dev.weir.table.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.weir.table.partition.PartitionPath;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One partition at one ledger version.
 *
 * @param files the live ones by name, oldest first
 * @param retiredForeign foreign files that were retired and may still have a copy, so must not be adopted again
 * @param released files that the ledger let go without retiring them: lost, or kept by a drop. They are never deleted.
 * @param generations those of the latest rewrites, oldest first
 * @param changedAt the last commit that touched it; 0 if none has
 * @param rewrittenAt the last rewrite
 * @param appendedAt the last commit that appended or adopted files
 * @param appendedMillis the time of that commit
 * @param dropped whether it should be gone from the metastore
 * @param filesKept whether it was dropped from an external table, so that the files in its home are not adopted
 */
public record Partition(
        String path,

        @JsonSerialize(converter = AsList.class) @JsonDeserialize(converter = ByName.class)
        Map<String, DataFile> files,

        List<DataFile> retiredForeign,
        List<DataFile> released,
        List<String> generations,
        long changedAt,
        long rewrittenAt,
        long appendedAt,
        long appendedMillis,
        boolean dropped,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean filesKept) {

    static Partition absent(String path) {
        return new Partition(path, Map.of(), List.of(), List.of(), List.of(), 0, 0, 0, 0, true, false);
    }

    /** That of the last rewrite, or null if there has been none. */
    public @Nullable String generation() {
        return generations.isEmpty() ? null : generations.get(generations.size() - 1);
    }

    public long rows() {
        return DataFile.rows(files.values());
    }

    public long bytes() {
        return DataFile.bytes(files.values());
    }

    /** Tells whether the foreign file behind a file is live or retired here. Making it costs a look at each file. */
    public Predicate<DataFile> knownOriginals() {
        record Original(
                DataFile.@Nullable Foreign foreign,
                @Nullable String generation,
                long bytes) {
            Original(DataFile file) {
                this(file.foreign(), file.generation(), file.bytes());
            }
        }
        Set<Original> known = Stream.concat(files.values().stream(), retiredForeign.stream())
                .map(Original::new)
                .collect(Collectors.toSet());
        return file -> known.contains(new Original(file));
    }

    public String describe() {
        return PartitionPath.describe(path);
    }

    /** In a checkpoint, the files are a list. */
    static final class AsList extends StdConverter<Map<String, DataFile>, Collection<DataFile>> {
        @Override
        public Collection<DataFile> convert(Map<String, DataFile> files) {
            return files.values();
        }
    }

    static final class ByName extends StdConverter<List<DataFile>, Map<String, DataFile>> {
        @Override
        public Map<String, DataFile> convert(List<DataFile> files) {
            Map<String, DataFile> byName = new LinkedHashMap<>();
            files.forEach(file -> byName.put(file.name(), file));
            return Collections.unmodifiableMap(byName);
        }
    }
}
