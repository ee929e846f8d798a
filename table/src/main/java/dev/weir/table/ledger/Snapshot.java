package dev.weir.table.ledger;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The whole table at one ledger version. Immutable. */
public final class Snapshot {
    static final Snapshot EMPTY = new Snapshot(Head.EMPTY, new TreeMap<>());

    private final Head head;
    private final SortedMap<String, Partition> partitions;

    Snapshot(Head head, SortedMap<String, Partition> partitions) {
        this.head = head;
        this.partitions = Collections.unmodifiableSortedMap(partitions);
    }

    public Head head() {
        return head;
    }

    public long version() {
        return head.version();
    }

    /** A partition that never existed is empty and dropped. */
    public Partition partition(String path) {
        Partition partition = partitions.get(path);
        return partition == null ? Partition.absent(path) : partition;
    }

    /** Those that exist, by path. */
    public List<Partition> partitions() {
        return all().stream().filter(partition -> !partition.dropped()).toList();
    }

    /** Those touched after a version, dropped ones too. */
    public List<Partition> changedSince(long version) {
        return all().stream()
                .filter(partition -> partition.changedAt() > version)
                .toList();
    }

    public Stream<DataFile> files() {
        return all().stream().flatMap(partition -> partition.files().values().stream());
    }

    Collection<Partition> all() {
        return partitions.values();
    }

    SortedMap<String, Partition> copyOfPartitions() {
        return new TreeMap<>(partitions);
    }
}
