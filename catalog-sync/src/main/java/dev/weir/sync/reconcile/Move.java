package dev.weir.sync.reconcile;

import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.directory.Deletions;
import dev.weir.table.directory.Directory;
import dev.weir.table.directory.Inventory;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Partition;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One step of one partition: make a directory whole, have readers pointed at it, then clear what they have left. */
final class Move {
    private final Head head;
    private final Inventory inventory;
    private final Mover mover;
    private final Partition partition;
    private final Route route;
    private final long graceMillis;
    private final long startMillis;
    private final @Nullable String from;
    private final @Nullable String to;
    private final boolean restartsHome;
    private final boolean fillsHome;
    private final int changesAtHome;

    /**
     * @param from the generation that readers are pointed at, or null if the partition is not listed
     * @param startMillis a time before the ledger was read; only a grace that had ended by then counts
     */
    Move(Inventory inventory, Mover mover, Route route, @Nullable String from, long graceMillis, long startMillis)
            throws IOException {
        this.head = inventory.head();
        this.inventory = inventory;
        this.mover = mover;
        this.partition = inventory.partition();
        this.route = route;
        this.from = from;
        this.graceMillis = graceMillis;
        this.startMillis = startMillis;
        // A slow publisher's copy of an appended file can land after a rewrite has retired it.
        boolean publishesByCopy =
                !mover.table().store().renamesInto(inventory.home().path());
        this.restartsHome = route.leftMillis().containsKey(Directory.HOME)
                && route.rewrittenAt() != partition.rewrittenAt()
                && route.rewrittenAt() < partition.appendedAt()
                && publishesByCopy;
        // So a home from which another engine has deleted the retired files waits as if it still had them.
        boolean waits =
                publishesByCopy && partition.rewrittenAt() > 0 && (route.problem() != null || route.leadsAway());
        int stale = inventory.staleIn(inventory.home()).size();
        int missing = inventory.missingFrom(inventory.home()).size();
        // One file appears at once.
        this.fillsHome = isUnwatched(Directory.HOME) || (stale == 0 && !waits && (missing <= 1 || wasNeverListed()));
        this.changesAtHome = fillsHome ? stale + missing + strandedInSides().size() : 0;
        this.to = !isListed(head, partition) ? null : fillsHome ? Directory.HOME : chooseSide();
    }

    Inventory inventory() {
        return inventory;
    }

    Partition partition() {
        return partition;
    }

    @Nullable
    String from() {
        return from;
    }

    /** Where readers are to be pointed, or null if the partition is to be unlisted. */
    @Nullable
    String to() {
        return to;
    }

    static boolean isListed(Head head, Partition partition) {
        return PartitionTree.belongs(head, partition.path())
                && (!partition.dropped() || partition.path().isEmpty());
    }

    /** How many files this move adds to the home or deletes from it. */
    int changesAtHome() {
        return changesAtHome;
    }

    /** To be stored before anything is deleted. Null if the route can stay as it is. */
    @Nullable
    Route beforeDeleting() {
        Sighting seen = route.seen();
        if (seen == null) {
            return null;
        }
        for (Directory directory : inventory.directories()) {
            String generation = directory.generation();
            boolean cleared = directory.isHome() ? !inventory.staleIn(directory).isEmpty() : !generation.equals(to);
            if (cleared && isUnwatched(generation)) {
                seen = seen.without(generation);
            }
        }
        return seen.equals(route.seen()) ? null : route.withSeen(seen);
    }

    /** Returns false if the directories changed meanwhile, and must be listed again. */
    boolean fillSide() throws IOException {
        if (to == null || fillsHome) {
            return true;
        }
        Directory side = directory(to);
        if (!to.equals(from)) {
            mover.create(side);
        }
        return mover.copy(inventory, inventory.missingFrom(side), side);
    }

    /** Has readers of the directory fail until {@link #unguardHome}, unless the catalog may have sent them there. */
    void guardHome() throws IOException {
        if (isUnwatched(Directory.HOME) || wasNeverListed()) {
            mover.guard(inventory.home());
        }
    }

    /** Returns false if the directories changed meanwhile, and must be listed again. */
    boolean fillHome() throws IOException {
        Directory home = inventory.home();
        if (!fillsHome) {
            return true;
        }
        if (!mover.copy(inventory, inventory.missingFrom(home), home)
                || !mover.copy(inventory, strandedInSides(), home)) {
            return false;
        }
        clear(home);
        return true;
    }

    /** Also takes away the guard of a swap that was cut short. */
    void unguardHome() throws IOException {
        if (fillsHome) {
            mover.unguard(inventory.home());
        }
    }

    private boolean wasNeverListed() {
        return from == null && route.leftMillis().isEmpty();
    }

    /** Files that a drop left to their owner before they had reached the home. */
    private List<DataFile> strandedInSides() {
        return partition.released().stream()
                .filter(file -> !inventory.home().holds(file) && inventory.holderOf(file) != null)
                .toList();
    }

    private String chooseSide() {
        String spare = FileNames.spareGeneration(head, partition.rewrittenAt());
        String own = partition.generation();
        boolean usable = own != null
                && !spare.equals(from)
                && inventory.staleIn(directory(own)).isEmpty();
        return own != null && usable ? own : spare;
    }

    Directory directory(String generation) {
        return inventory.directory(mover.table(), generation);
    }

    /** To be stored before the catalog is changed: after a crash, either directory may be the one that is read. */
    Route announce() {
        Map<String, Long> left = new TreeMap<>(route.leftMillis());
        Stream.of(from, to).filter(Objects::nonNull).forEach(generation -> left.put(generation, Route.WATCHED));
        return new Route(route.away(), route.rewrittenAt(), left, 0, null, sighting(left.keySet()));
    }

    /**
     * Once the catalog has answered: starts timers, and empties the side directories whose grace has ended.
     *
     * @return a route with no timers if the partition is at rest
     */
    Route finish(long nowMillis) throws IOException {
        Map<String, Long> left = new TreeMap<>();
        Set<String> committed = Inventory.generationsOf(head, partition);
        for (Directory side : inventory.directories()) {
            String generation = side.generation();
            boolean tracked = route.leftMillis().containsKey(generation) || generation.equals(from);
            if (side.isHome()
                    || !(tracked || committed.contains(generation) || Deletions.isAbandoned(head, generation))) {
                continue;
            }
            if (generation.equals(to)) {
                left.put(generation, Route.WATCHED);
                continue;
            }
            clear(side);
            boolean mayBeRead =
                    !isUnwatched(generation) && (tracked || !side.visible().isEmpty());
            if (mayBeRead || !inventory.keptIn(side).isEmpty()) {
                left.put(generation, leftAt(generation, nowMillis));
            } else {
                mover.remove(side, mover.table().layout().sides());
            }
        }
        Directory home = inventory.home();
        boolean homeSettled = inventory.staleIn(home).isEmpty()
                && inventory.missingFrom(home).isEmpty()
                && strandedInSides().isEmpty();
        if (to == null && homeSettled && isUnwatched(Directory.HOME)) {
            String location = mover.table().location();
            mover.remove(home, head.exists() ? location : location.substring(0, location.lastIndexOf('/')));
        } else if (!Directory.HOME.equals(to)) {
            left.put(Directory.HOME, leftAt(Directory.HOME, nowMillis));
        }
        long due = left.values().stream()
                .filter(since -> since != Route.WATCHED)
                .mapToLong(since -> since + graceMillis)
                .filter(end -> end > startMillis || graceMillis == 0)
                .min()
                .orElse(left.isEmpty() ? 0 : nowMillis + graceMillis);
        return new Route(
                to != null && !to.equals(Directory.HOME),
                partition.rewrittenAt(),
                left,
                due,
                null,
                sighting(left.keySet()));
    }

    /** Of the directory that is shown, and of those that are watched. */
    private Sighting sighting(Set<String> tracked) {
        Map<String, Integer> files = new TreeMap<>();
        for (Directory directory : inventory.directories()) {
            String generation = directory.generation();
            if (generation.equals(to) || (tracked.contains(generation) && !isUnwatched(generation))) {
                files.put(generation, inventory.namesIn(directory).size());
            }
        }
        return new Sighting(head.version(), to, files);
    }

    /** Deletes what may go from a directory. */
    private void clear(Directory directory) throws IOException {
        Directory shown = directory(Objects.requireNonNullElse(to, Directory.HOME));
        mover.delete(
                inventory,
                directory,
                Deletions.allowedIn(inventory, directory, !isUnwatched(directory.generation()), shown));
    }

    private boolean isUnwatched(String generation) {
        return !generation.equals(from)
                && (graceMillis == 0 || leftAt(generation, startMillis) + graceMillis <= startMillis);
    }

    /** With no record, the timer starts now. */
    private long leftAt(String generation, long nowMillis) {
        long since = route.leftMillis().getOrDefault(generation, Route.WATCHED);
        boolean restarts = generation.equals(from) || (restartsHome && generation.equals(Directory.HOME));
        return since == Route.WATCHED || restarts ? nowMillis : since;
    }
}
