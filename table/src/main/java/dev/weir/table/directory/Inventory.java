package dev.weir.table.directory;

import static java.util.stream.Collectors.toMap;

import dev.weir.table.HiveTable;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Partition;
import dev.weir.table.store.FileInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One partition's directories beside its ledger. The ledger is read before and after the listing: a file can be missing
 * only if it was live before, and deleted only if it is not live after.
 *
 * @param byGeneration with the home first
 */
public record Inventory(Head head, Partition before, Partition after, Map<String, Directory> byGeneration) {
    /** The side directories that the ledger connects with a partition. */
    public static Set<String> generationsOf(Head head, Partition partition) {
        Set<String> generations = new TreeSet<>(partition.generations());
        generations.add(FileNames.spareGeneration(head, partition.rewrittenAt()));
        Stream.of(partition.files().values(), partition.retiredForeign(), partition.released())
                .flatMap(Collection::stream)
                .map(DataFile::generation)
                .filter(Objects::nonNull)
                .forEach(generations::add);
        return generations;
    }

    public Partition partition() {
        return before;
    }

    public Directory home() {
        return Objects.requireNonNull(byGeneration.get(Directory.HOME));
    }

    public Collection<Directory> directories() {
        return byGeneration.values();
    }

    public Directory directory(HiveTable table, String generation) {
        return byGeneration.computeIfAbsent(generation, absent -> new Directory(table, generation, before.path()));
    }

    /** Live files that the directory lacks. */
    public List<DataFile> missingFrom(Directory directory) {
        return before.files().values().stream()
                .filter(file -> !directory.holds(file))
                .toList();
    }

    /** The live and released files of which the directory has a copy. */
    public List<DataFile> keptIn(Directory directory) {
        return Stream.concat(before.files().values().stream(), before.released().stream())
                .filter(directory::holds)
                .toList();
    }

    /** Retired files, and Weir's uncommitted ones. */
    public List<FileInfo> staleIn(Directory directory) {
        Set<String> retired = originals(directory, after.retiredForeign());
        Set<String> spared = originals(directory, after.files().values());
        after.released().forEach(file -> spared.add(file.name()));
        return directory.visible().stream()
                .filter(file -> retired.contains(file.name()) || FileNames.isOwn(head, file.name()))
                .filter(file -> !after.files().containsKey(file.name()) && !spared.contains(file.name()))
                .toList();
    }

    /** The ledger's name for one of them. */
    public String nameOf(Directory directory, FileInfo stale) {
        return FileNames.isOwn(head, stale.name())
                ? stale.name()
                : after.retiredForeign().stream()
                        .filter(file -> file.firstName().equals(stale.name()) && directory.originalOf(file) != null)
                        .findFirst()
                        .orElseThrow()
                        .name();
    }

    /** Those of them that have Weir's names. */
    public List<String> ownStaleIn(Directory directory) {
        return staleIn(directory).stream()
                .map(FileInfo::name)
                .filter(name -> FileNames.isOwn(head, name))
                .toList();
    }

    /** The ledger's names of the live and retired files that the directory holds. */
    public Set<String> namesIn(Directory directory) {
        Set<String> names = new HashSet<>(ownStaleIn(directory));
        Stream.concat(before.files().values().stream(), before.retiredForeign().stream())
                .filter(directory::holds)
                .forEach(file -> names.add(file.name()));
        return names;
    }

    /** Retired foreign files that differ from a stranger in nothing but the stamp, each with the stranger's stamp. */
    public List<DataFile> lookalikesIn(Directory directory) {
        if (before.retiredForeign().isEmpty()) {
            return List.of();
        }
        Map<String, FileInfo> strangers = strangersIn(directory).stream().collect(toMap(FileInfo::name, file -> file));
        List<DataFile> lookalikes = new ArrayList<>();
        for (DataFile file : before.retiredForeign()) {
            FileInfo stranger = strangers.get(file.firstName());
            if (stranger != null && stranger.bytes() == file.bytes() && directory.isOriginOf(file)) {
                lookalikes.add(file.withOriginal(stranger));
            }
        }
        return lookalikes;
    }

    /** Files that the ledger does not know. One that it had released and finds in the home again is foreign by now. */
    public List<FileInfo> strangersIn(Directory directory) {
        if (after.filesKept()) {
            return List.of();
        }
        Set<String> known = originals(directory, after.files().values());
        known.addAll(originals(directory, after.retiredForeign()));
        // A retired file that was listed may have been deleted and forgotten since.
        known.addAll(originals(directory, before.retiredForeign()));
        Set<String> returned = new HashSet<>();
        if (directory.generation().equals(Directory.HOME)) {
            after.released().forEach(file -> returned.add(file.name()));
        }
        return directory.visible().stream()
                .filter(file -> !FileNames.isOwn(head, file.name()) || returned.contains(file.name()))
                .filter(file -> file.bytes() > 0 && !known.contains(file.name()))
                .toList();
    }

    public @Nullable Directory holderOf(DataFile file) {
        return directories().stream()
                .filter(directory -> directory.holds(file))
                .findFirst()
                .orElse(null);
    }

    /** Live files with no copy anywhere. */
    public List<DataFile> lost() {
        return before.files().values().stream()
                .filter(file -> holderOf(file) == null)
                .toList();
    }

    /** Retired foreign files whose original is gone. */
    public List<DataFile> forgettable() {
        return before.retiredForeign().stream()
                .filter(file -> directories().stream().allMatch(directory -> directory.originalOf(file) == null))
                .toList();
    }

    private static Set<String> originals(Directory directory, Collection<DataFile> files) {
        Set<String> names = new HashSet<>();
        for (DataFile file : files) {
            FileInfo original = directory.originalOf(file);
            if (original != null) {
                names.add(original.name());
            }
        }
        return names;
    }
}
