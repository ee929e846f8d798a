package dev.weir.table.ledger;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Plays entries onto a snapshot. A partition is copied once, however many of the entries touch it. */
final class SnapshotBuilder {
    /** An older generation that is still in the store is cleaned up as if it had been abandoned. */
    private static final int GENERATIONS_KEPT = 8;

    private Snapshot start;
    private final Map<String, Draft> drafts = new HashMap<>();
    private Head head;

    SnapshotBuilder(Snapshot start) {
        this.start = start;
        this.head = start.head();
    }

    Head head() {
        return head;
    }

    void apply(Entry entry) {
        head = head.apply(entry);
        Action change = entry.change();
        if (change instanceof Append append) {
            append.files().forEach(file -> draft(file.partition()).append(file));
        } else if (change instanceof Rewrite rewrite) {
            rewrite.parts().forEach(part -> draft(part.partition()).rewrite(part, rewrite));
        } else if (change instanceof Adopt adopt) {
            adopt.lost().forEach(file -> draft(file.partition()).release(file.name()));
            adopt.forgotten()
                    .forEach(file -> draft(file.partition()).retiredForeign.remove(file));
            adopt.found().forEach(file -> draft(file.partition()).append(file));
            if (adopt.restamped() != null) {
                adopt.restamped()
                        .forEach(file -> draft(file.partition())
                                .retiredForeign
                                .replaceAll(old -> old.name().equals(file.name()) ? file : old));
            }
        } else if (change instanceof Trim trim) {
            Snapshot whole = build();
            drafts.clear();
            start = whole.without(trim.forgotten().stream()
                    .filter(path -> whole.partition(path).dropped()
                            && whole.partition(path).changedAt() <= trim.purged())
                    .toList());
        } else if (change instanceof Drop
                || (change instanceof Handover handover && handover.way() == Handover.Way.TO)) {
            boolean keepFiles = !(change instanceof Drop drop) || drop.keepFiles();
            start.changedSince(0).stream()
                    .filter(partition -> !partition.dropped() || partition.filesKept())
                    .forEach(partition -> draft(partition.path()));
            List.copyOf(drafts.keySet()).forEach(path -> draft(path).drop(keepFiles));
        }
    }

    Snapshot build() {
        if (head.version() == start.version()) {
            return start;
        }
        List<Partition> changed = new ArrayList<>();
        drafts.forEach((path, draft) -> changed.add(draft.build(path)));
        return start.with(head, changed);
    }

    private Draft draft(String path) {
        Draft draft = drafts.computeIfAbsent(path, p -> new Draft(start.partition(p)));
        draft.changedAt = head.version();
        return draft;
    }

    private final class Draft {
        final Map<String, DataFile> files;
        final List<DataFile> retiredForeign;

        final List<DataFile> released;
        final List<String> generations;

        long changedAt;
        long rewrittenAt;
        long appendedAt;
        long appendedMillis;
        boolean dropped;
        boolean filesKept;

        Draft(Partition partition) {
            files = new LinkedHashMap<>(partition.files());
            retiredForeign = new ArrayList<>(partition.retiredForeign());
            released = new ArrayList<>(partition.released());
            generations = new ArrayList<>(partition.generations());
            rewrittenAt = partition.rewrittenAt();
            appendedAt = partition.appendedAt();
            appendedMillis = partition.appendedMillis();
            dropped = partition.dropped();
            filesKept = partition.filesKept();
        }

        void append(DataFile file) {
            DataFile.Foreign original = file.foreign();
            if (original != null) {
                released.removeIf(returned -> returned.name().equals(original.name()));
            }
            files.put(file.name(), file);
            appendedAt = head.version();
            appendedMillis = head.timeMillis();
            dropped = false;
            filesKept = false;
        }

        void rewrite(Rewrite.Part part, Rewrite rewrite) {
            if (filesKept && rewrite.operation() == Rewrite.Operation.OVERWRITE) {
                // The partition is made again, and an overwrite replaces whatever lies in it.
                released.stream().filter(file -> file.foreign() != null).forEach(retiredForeign::add);
                released.clear();
            }
            filesKept = part.keepFiles();
            part.retired().forEach(filesKept ? this::release : this::retire);
            part.added().forEach(file -> files.put(file.name(), file));
            if (rewrite.operation() == Rewrite.Operation.UNDO) {
                released.removeIf(file -> files.containsKey(file.name()));
            }
            generations.add(rewrite.generation());
            if (generations.size() > GENERATIONS_KEPT) {
                generations.remove(0);
            }
            rewrittenAt = head.version();
            dropped = part.drop() && files.isEmpty();
        }

        void drop(boolean keepFiles) {
            List.copyOf(files.keySet()).forEach(keepFiles ? this::release : this::retire);
            rewrittenAt = head.version();
            dropped = true;
            filesKept = false;
        }

        void release(String name) {
            DataFile file = files.remove(name);
            if (file != null) {
                released.add(file);
            }
        }

        private void retire(String name) {
            DataFile file = files.remove(name);
            if (file != null && file.foreign() != null) {
                retiredForeign.add(file);
            }
        }

        Partition build(String path) {
            return new Partition(
                    path,
                    Collections.unmodifiableMap(files),
                    List.copyOf(retiredForeign),
                    List.copyOf(released),
                    List.copyOf(generations),
                    changedAt,
                    rewrittenAt,
                    appendedAt,
                    appendedMillis,
                    dropped,
                    filesKept);
        }
    }
}
