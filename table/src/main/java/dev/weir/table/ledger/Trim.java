package dev.weir.table.ledger;

import java.util.List;

/**
 * Says that entries may be removed from now on. A build that would take a missing entry for the ledger's end cannot
 * read past it, so the numbers up to the first such commit stay taken for ever, and only later ones are freed.
 *
 * @param purged if not 0, nothing up to this version can be read or undone any more, and its files are all published
 * @param forgotten dropped partitions of which not even the name is to stay, unless they were touched after that version
 */
public record Trim(long purged, List<String> forgotten) implements Action {
    static final Trim FIRST = new Trim(0, List.of());

    @Override
    public void check(Head head) {}

    @Override
    public void applyTo(Head.Builder head) {
        head.trimsFrom = head.trimsFrom == 0 ? head.version : head.trimsFrom;
        head.purgedAt = Math.max(head.purgedAt, purged);
        if (head.edited != null && head.edited.version() <= purged) {
            head.edited = null;
        }
        head.unpublished.keySet().removeIf(version -> version <= purged);
    }

    @Override
    public boolean needsNewestFormat() {
        return true;
    }
}
