package dev.weir.simulation;

import static dev.weir.simulation.Mutation.before;
import static dev.weir.simulation.Mutation.calls;
import static dev.weir.simulation.Mutation.returns;
import static dev.weir.simulation.Mutation.skips;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Takes each rule out of the product in turn, and expects the simulation to catch a broken promise. */
class EveryRuleIsNeededTest {
    private static final int SEEDS = 4_000;
    private static final Pattern BROKEN_PROMISE = Pattern.compile("AssertionError: P[1-9]");
    private static final String LEDGER = "table.ledger.";
    private static final String DIRECTORY = "table.directory.";
    private static final String SYNC = "sync.reconcile.";

    /** {@code -Dweir.rule=WORDS} picks those whose name holds the words. */
    static Stream<Arguments> rules() {
        return allRules().filter(rule -> rule.get()[0].toString().contains(System.getProperty("weir.rule", "")));
    }

    private static Stream<Arguments> allRules() {
        return Stream.of(
                rule("a retired file is kept while an edit can be undone", returns(SYNC + "Mover.shelve", "")),
                rule("a home is guarded while it is swapped", returns(SYNC + "Mover.guard", "")),
                rule(
                        "another engine's delete is followed",
                        calls(SYNC + "Inspector.inspect", "deleted", "$_ = Collections.emptyList();")),
                rule(
                        "another engine's delete of a rewritten file stops the partition",
                        returns(SYNC + "Interference.lostRewrittenFile", "false")),
                rule(
                        "a commit of offsets that the ledger has is refused",
                        calls(LEDGER + "Append.check", "intersects", "$_ = false;")),
                rule(
                        "a dead letter's offset is committed with it",
                        before(LEDGER + "Append.Append", "$4 = Lapses.withoutDeadLetter($3, $4);")),
                rule(
                        "a filtered record's offset is committed",
                        returns("ingest.landing.CommittableBuilder.filtered", "")),
                rule(
                        "a rewrite whose outcome is unknown deletes nothing",
                        calls(LEDGER + "Ledger.commit", "create", """
                                try { $_ = $proceed($$); } catch (CommitUnknownException e) {
                                    if ($1.change() instanceof Rewrite) throw new CommitRefusedException("unknown");
                                    throw e;
                                }""")),
                rule("offsets belong to a topic id", before(LEDGER + "Source.key", "$1 = \"\";")),
                rule(
                        "absent settles nothing after a time-out",
                        before(
                                LEDGER + "EntryLog.pause",
                                "if (store.read($2) == null) throw new CommitRefusedException($2); if (true) return;")),
                rule(
                        "a writer knows its own entry by id",
                        calls(LEDGER + "EntryLog.create", "read", "$_ = Lapses.withAnotherId($proceed($$));")),
                rule(
                        "trim: a writer asks whether its number had been freed",
                        skips(LEDGER + "EntryLog.create", "confirmAfter")),
                rule(
                        "trim: a reader asks whether it read freed numbers",
                        skips(LEDGER + "Ledger.confirm", "confirmAfter"),
                        returns(LEDGER + "EntryLog.stillHolds", "true")),
                rule("trim: the old mark goes before any entry", skips(LEDGER + "FreedNumbers.raiseTo", "delete")),
                rule(
                        "trim: numbers that an older build can reach stay taken",
                        before(LEDGER + "EntryLog.remove", "$3 = 1L;")),
                rule(
                        "trim: the entries that sync needs stay",
                        returns(SYNC + "SyncState.entriesNeededAfter", "Long.MAX_VALUE")),
                rule("a fence refuses what was cleaned up", returns(LEDGER + "Head.checkNotFenced", "")),
                rule("a freed number is not taken for the newest", returns(SYNC + "LeaseLog.isNewest", "true")),
                rule("a rewrite retires only live files", calls(LEDGER + "Rewrite.check", "allMatch", "$_ = true;")),
                rule(
                        "publishing is finished first",
                        skips("table.HiveRewrite.\\w+", "publish"),
                        skips(SYNC + "Pass.step", "publish"),
                        skips(SYNC + "Reconciler.pass", "publish")),
                rule(
                        "Weir's names are never adopted",
                        calls(DIRECTORY + "Inventory.strangersIn", "isOwn", "$_ = after.files().containsKey($2);")),
                rule(
                        "one reconciler at a time",
                        calls(SYNC + "Lease.tryAcquire", "holder", "$_ = null;"),
                        calls(SYNC + "Lease.save", "append", "if (!$proceed($$)) $0.latest(); $_ = true;")),
                rule(
                        "a successor waits for requests in flight",
                        before(SYNC + "Lease.release", "requestInFlight = false;"),
                        calls(SYNC + "Lease.tryAcquire", "expiresMillis", "$_ = 0L;")),
                rule("grace starts when the alter returns", before(SYNC + "Move.finish", "$1 -= graceMillis / 10;")),
                rule(
                        "a directory with no timer is watched",
                        calls(
                                SYNC + "Move.isUnwatched",
                                "leftAt",
                                "Long left = (Long) route.leftMillis().get($1); $_ = left == null ? 0L : left.longValue();")),
                rule(
                        "the home's grace outlasts a slow publisher",
                        calls(SYNC + "Move.Move", "renamesInto", "$_ = true;")),
                rule(
                        "the ledger is read again after listing",
                        calls(SYNC + "Pass.survey", "rewrittenAt", "$_ = 0L;"),
                        before(DIRECTORY + "Inventory.Inventory", "$3 = $2;"),
                        returns(SYNC + "Interference.uncommittedAtHome", "Collections.emptyList()")),
                rule(
                        "a side directory is whole before it is pointed at",
                        before(SYNC + "Mover.copy", "if ($3 != $1.home()) return true;")),
                rule(
                        "a side directory is emptied by name",
                        before(DIRECTORY + "Deletions.allowedIn", "if (!$3 && !$2.isHome()) return $2.visible();"),
                        calls(SYNC + "Adopter.adopt", "directories", "$_ = Collections.singletonList($0.home());")),
                rule(
                        "old side directories are listed again",
                        calls(SYNC + "Reconciler.sweep", "sweep", "$proceed($$); $_ = Collections.emptyMap();")),
                rule(
                        "a foreign file is more than its name",
                        returns(LEDGER + "DataFile.isOriginal", "foreign != null")),
                rule(
                        "a retired foreign file is remembered",
                        returns(LEDGER + "Partition.retiredForeign", "Collections.emptyList()")),
                rule(
                        "a file with no copy is dropped",
                        returns(DIRECTORY + "Inventory.lost", "Collections.emptyList()")));
    }

    private static Arguments rule(String name, Mutation... mutations) {
        return Arguments.of(name, List.of(mutations));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("rules")
    void withoutItAPromiseIsBroken(String rule, List<Mutation> mutations) throws Exception {
        Class<?> simulation = new Mutant(mutations).loadClass(Simulation.class.getName());
        String violation = firstViolation(simulation.getMethod("run", long.class));
        System.out.println("without '" + rule + "': " + violation.substring(0, Math.min(100, violation.length())));
        assertThat(violation).as(rule).containsPattern(BROKEN_PROMISE);
    }

    private static String firstViolation(Method run) throws IOException {
        try {
            SimulationTest.forEachSeed(0, SEEDS, seed -> {
                try {
                    run.invoke(null, seed);
                } catch (InvocationTargetException e) {
                    // A mutant may also just fail, which proves nothing, so the search goes on.
                    if (BROKEN_PROMISE
                            .matcher(String.valueOf(e.getCause().getMessage()))
                            .find()) {
                        throw new AssertionError(e.getCause().getMessage(), e.getCause());
                    }
                } catch (IllegalAccessException e) {
                    throw new IllegalStateException(e);
                }
            });
            return "none in " + SEEDS + " seeds";
        } catch (AssertionError e) {
            return e.getMessage();
        }
    }
}
