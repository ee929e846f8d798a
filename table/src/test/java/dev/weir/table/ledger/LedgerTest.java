package dev.weir.table.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import dev.weir.table.HiveTable;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.LocalStore;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
    private static final TableDefinition DEFINITION =
            new TableDefinition(StructType.parse("id:int,p:int"), List.of(PartitionKey.identity("p")));

    @TempDir
    Path directory;

    private Clock clock = Clock.systemUTC();
    private HiveTable table;

    @BeforeEach
    void create() throws IOException {
        table = open();
        table.define(none -> DEFINITION);
    }

    private HiveTable open() {
        return open(new LocalStore());
    }

    private HiveTable open(Store store) {
        return new HiveTable(
                TableName.parse("t"),
                store,
                directory.resolve("t").toString(),
                new Environment(clock, new Random(), duration -> Thread.sleep(Math.min(duration.toMillis(), 20))),
                CatalogLimits.NONE);
    }

    private Path ledgerFile(String name) {
        return Path.of(table.layout().ledger(), name);
    }

    private Path entry(int version) {
        return ledgerFile(String.format(Locale.ROOT, "%020d.json", version));
    }

    private static DataFile file(HiveTable table, int partition) throws IOException {
        return new DataFile("p=" + partition, table.uniqueName() + FileNames.PARQUET, 10, 1);
    }

    private static Append append(HiveTable table, String topicId, long from, long to) throws IOException {
        return new Append(
                0,
                List.of(file(table, 0)),
                null,
                List.of(new Source("topic", topicId, 0, OffsetSet.range(from, to), 0, false)),
                0,
                List.of(),
                List.of(),
                null,
                null);
    }

    private Rewrite rewrite(Rewrite.Operation operation, List<DataFile> retired, TableDefinition definition)
            throws IOException {
        return new Rewrite(
                operation,
                table.head().version(),
                table.uniqueName(),
                List.of(new Rewrite.Part(
                        "p=0", retired.stream().map(DataFile::name).toList(), List.of(file(table, 0)), false)),
                definition);
    }

    private void checkRefused(Action change, String reason) {
        assertThatThrownBy(() -> open().ledger().commit(change))
                .isInstanceOf(CommitRefusedException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void anOffsetLandsOncePerTopicId() throws IOException {
        Append zombie = append(table, "a", 100, 120);
        table.ledger().commit(append(table, "a", 0, 150));
        checkRefused(zombie, "another worker");
        table.ledger().commit(append(table, "b", 0, 150));
        assertThat(open().snapshot().files()).hasSize(2);
    }

    @Test
    void offsetsOutliveTheirFiles() throws IOException {
        Append first = append(table, "a", 0, 1000);
        table.ledger().commit(first);
        table.ledger()
                .commit(new Rewrite(
                        Rewrite.Operation.RETENTION,
                        2,
                        table.uniqueName(),
                        List.of(new Rewrite.Part("p=0", first.stagedNames(), List.of(), true)),
                        null));
        assertThat(open().snapshot().partitions()).isEmpty();
        assertThat(open().head().offsets("a", 0).floor()).isEqualTo(1000);
    }

    @Test
    void aRewriteKeepsWhatWasAppendedMeanwhileAndLosesToAnotherRewrite() throws IOException {
        Append first = append(table, "a", 0, 1);
        table.ledger().commit(first);
        Rewrite winner = rewrite(Rewrite.Operation.COMPACT, first.files(), null);
        Rewrite loser = rewrite(Rewrite.Operation.UPDATE, first.files(), null);
        Rewrite retyping = rewrite(
                Rewrite.Operation.ALTER, first.files(), DEFINITION.withColumns(StructType.parse("id:bigint,p:int")));
        Append meanwhile = append(table, "a", 1, 2);
        table.ledger().commit(meanwhile);
        checkRefused(retyping, "old column types");
        table.ledger().commit(winner);
        checkRefused(loser, "another rewrite");
        assertThat(open().snapshot().files())
                .containsExactly(
                        meanwhile.files().get(0), winner.parts().get(0).added().get(0));
    }

    @Test
    void twoMergesThatOnlyInsertConflict() throws IOException {
        Rewrite second = rewrite(Rewrite.Operation.MERGE, List.of(), null);
        table.ledger().commit(rewrite(Rewrite.Operation.MERGE, List.of(), null));
        checkRefused(second, "another MERGE");
    }

    @Test
    void aWriterOfADroppedTableIsRefusedByItsSuccessor() throws IOException {
        Append paused = append(table, "a", 0, 1);
        table.ledger().commit(new Drop(false, 0, false));
        table.define(none -> DEFINITION);
        checkRefused(paused, "dropped");
    }

    @Test
    void aCommitWhoseAnswerIsLostIsRecognised() throws IOException {
        AtomicBoolean first = new AtomicBoolean(true);
        HiveTable flaky = open(WatchedStore.of((method, path, call) -> {
            Object result = call.call();
            if (method.equals("createIfAbsent") && first.getAndSet(false)) {
                throw new SocketTimeoutException();
            }
            return result;
        }));
        assertThat(flaky.ledger().commit(append(table, "a", 0, 1)).version()).isEqualTo(2);
        assertThat(open().head().version()).isEqualTo(2);
    }

    @Test
    void whileTheOutcomeIsUnknownStagedFilesStay() throws IOException {
        HiveTable flaky = open(WatchedStore.of((method, path, call) -> {
            if (method.equals("createIfAbsent")) {
                throw new SocketTimeoutException();
            }
            return call.call();
        }));
        DataFile file = flaky.staging().stage("p=0", 1, 1, out -> 0);
        assertThatThrownBy(() -> flaky.staging().commit(new Append(0, List.of(file))))
                .isInstanceOf(CommitUnknownException.class);
        assertThat(Path.of(table.layout().staged(file.name()))).exists();
    }

    @Test
    void anyonePublishesWhatAnotherCommitted() throws IOException {
        DataFile file = table.staging().stage("p=0", 1, 1, out -> 0);
        table.staging().commit(new Append(0, List.of(file)));
        HiveTable other = open();
        assertThat(other.locate(other.snapshot().partition("p=0"), file)).endsWith(".staged");
        other.staging().publish(other.head());
        assertThat(Path.of(table.layout().home("p=0"), file.name())).exists();
        assertThat(other.staging().commit(new Append(0, List.of())).unpublished())
                .isEmpty();
    }

    @Test
    void thirtyTwoCommittersAllFinish() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(32);
        List<Future<?>> committers = new ArrayList<>();
        for (int i = 0; i < 32; i++) {
            String topic = "topic" + i;
            committers.add(threads.submit(() -> {
                HiveTable own = open();
                for (int offset = 0; offset < 5; offset++) {
                    own.ledger().commit(append(own, topic, offset, offset + 1));
                }
                return null;
            }));
        }
        for (Future<?> committer : committers) {
            committer.get();
        }
        threads.shutdown();
        assertThat(open().snapshot().files()).hasSize(160);
        assertThat(open().head().sources().values())
                .hasSize(32)
                .allMatch(source -> source.offsets().floor() == 5);
    }

    @Test
    void anyDamageToAnEntryIsRefusedByName() throws IOException {
        table.ledger().commit(append(table, "a", 0, 1));
        byte[] good = Files.readAllBytes(entry(2));
        for (int i = 0; i < good.length; i++) {
            byte[] flipped = good.clone();
            flipped[i] ^= 1;
            for (byte[] bad : List.of(flipped, Arrays.copyOf(good, i))) {
                Files.write(entry(2), bad);
                assertThatThrownBy(() -> open().head())
                        .isInstanceOf(WeirException.class)
                        .hasMessageContaining(entry(2) + " is damaged");
            }
        }
    }

    @Test
    void aNewerFormatAGapAndAReplacedLedgerAreRefusedByName() throws IOException {
        table.ledger().commit(append(table, "a", 0, 1));
        table.ledger().commit(append(table, "a", 1, 2));
        Files.writeString(entry(2), "{\"format\":3,\"something\":\"new\"}");
        assertThatThrownBy(() -> open().head())
                .hasMessageContainingAll(entry(2).toString(), "format version 3", "upgrade");
        Files.delete(entry(2));
        assertThatThrownBy(() -> open().head()).hasMessageContaining(entry(2) + " is missing");
        Files.delete(entry(3));
        assertThatThrownBy(() -> table.ledger().commit(new Fence(0))).hasMessageContaining("deleted or replaced");
    }

    /** 60 commits of 400 files over 600 partitions: enough for most shards to have files of their own. */
    private void grow() throws IOException {
        Random random = new Random(table.head().version());
        for (int commit = 0; commit < 60; commit++) {
            List<DataFile> files = new ArrayList<>();
            for (int i = 0; i < 400; i++) {
                files.add(file(table, random.nextInt(600)));
            }
            table.ledger()
                    .commit(new Append(0, files)
                            .withPublished(
                                    List.copyOf(table.lastSeen().unpublished().keySet())));
        }
        table.snapshot();
    }

    private void checkSnapshotEqualsReplay(Ledger ledger) throws IOException {
        Snapshot snapshot = ledger.snapshot();
        Snapshot replayed = open().ledger().replay(snapshot.version());
        assertThat(snapshot.head()).isEqualTo(replayed.head()).isEqualTo(open().head());
        assertThat(snapshot.partitions()).isEqualTo(replayed.partitions());
        assertThat(snapshot.files().toList()).isEqualTo(replayed.files().toList());
    }

    @Test
    void aNewProcessReadsOnlyWhatItNeedsOfALargeTable() throws IOException {
        grow();
        table.ledger().commit(append(table, "a", 0, 1));
        List<String> calls = new CopyOnWriteArrayList<>();
        Store counted = WatchedStore.of((method, path, call) -> {
            calls.add(method + " " + path);
            return call.call();
        });
        open(counted).head();
        assertThat(calls)
                .hasSizeLessThan(Ledger.CHECKPOINT_INTERVAL)
                .noneMatch(call -> call.contains("checkpoint-files") || call.startsWith("list"));
        calls.clear();
        assertThat(open(counted).snapshot().changedSince(61)).hasSize(1);
        assertThat(calls).filteredOn(call -> call.contains("checkpoint-shards")).hasSize(1);
        checkSnapshotEqualsReplay(open().ledger());
    }

    @Test
    void lostOrDamagedCheckpointsCostOnlyTime() throws IOException {
        grow();
        List<FileInfo> shards =
                table.store().list(ledgerFile("checkpoint-shards").toString());
        Path deleted = ledgerFile("checkpoint-shards/" + shards.get(0).name());
        Files.delete(deleted);
        Files.writeString(ledgerFile("checkpoint-shards/" + shards.get(1).name()), "{");
        checkSnapshotEqualsReplay(open().ledger());
        assertThat(deleted).exists();
        Files.writeString(ledgerFile("checkpoint-files.json"), "");
        Files.writeString(ledgerFile("checkpoint-head.json"), "");
        checkSnapshotEqualsReplay(open().ledger());
    }

    private Trimmer trimmer() {
        return open().ledger().trimmer();
    }

    /** Far enough that numbers are freed, and not only emptied. */
    private void commitAndTrim(int commits) throws IOException {
        trimmer().trim(0, 0);
        for (int i = 0; i < commits; i++) {
            table.ledger().commit(new Append(0, List.of(file(table, i))));
        }
        trimmer().trim(table.head().version(), Long.MAX_VALUE);
    }

    @Test
    void upkeepRemovesOnlyEntriesThatAreOldAndShown() throws IOException {
        grow();
        Duration day = Duration.ofDays(1);
        trimmer().upkeep(61, day);
        assertThat(open().head().trimsFrom()).isZero();

        for (int round = 0; round < 2; round++) {
            long old = table.head().version();
            clock = Clock.offset(clock, day.multipliedBy(2));
            table = open();
            for (int i = 0; i < 60; i++) {
                table.ledger().commit(new Fence(0));
            }
            trimmer().upkeep(round == 0 ? 55 : Long.MAX_VALUE, day);
            assertThat(table.ledger().oldest()).isEqualTo(round == 0 ? 55 : old);
            checkSnapshotEqualsReplay(open().ledger());
        }

        assertThat(entry(60)).isEmptyFile();
        assertThat(table.snapshot().files()).hasSize(60 * 400);
        assertThatThrownBy(() -> table.history(50, 70)).isInstanceOf(TrimmedException.class);
        assertThatThrownBy(() -> table.ledger().replay(100)).isInstanceOf(TrimmedException.class);
    }

    @Test
    void aTrimmedLedgerStopsGrowing() throws IOException {
        commitAndTrim(10);
        int files = table.store().list(table.layout().ledger()).size();
        commitAndTrim(30);

        assertThat(table.store().list(table.layout().ledger())).hasSize(files);
        assertThat(table.store().list(ledgerFile("baseline").toString())).hasSize(2);
        assertThat(table.store().list(ledgerFile("freed").toString())).hasSize(1);
    }

    @Test
    void aWriterThatIsFrozenAcrossATrimIsNotToldThatItCommitted() throws IOException {
        commitAndTrim(1);
        AtomicBoolean first = new AtomicBoolean(true);
        HiveTable frozen = open(WatchedStore.of((method, path, call) -> {
            if (method.equals("createIfAbsent") && first.getAndSet(false)) {
                commitAndTrim(5);
            }
            return call.call();
        }));
        HiveTable idle = open();
        idle.snapshot();
        Append append = append(table, "a", 0, 1);

        assertThatThrownBy(() -> frozen.ledger().commit(append)).isInstanceOf(CommitUnknownException.class);

        assertThat(entry(4)).exists();
        assertThat(idle.snapshot().files()).hasSize(6).doesNotContainAnyElementsOf(append.files());
        assertThat(frozen.head().sources()).isEmpty();
        assertThat(frozen.ledger().commit(append).version()).isEqualTo(9);
    }

    @Test
    void aWriterThatWasIdleAcrossATrimGoesOn() throws IOException {
        commitAndTrim(1);
        HiveTable idle = open();
        idle.head();
        commitAndTrim(5);

        assertThat(idle.ledger().commit(new Fence(0)).version()).isEqualTo(9);
    }

    @Test
    void aBaselineOutlivesOneCopyAndIsNamedWhenBothAreDamaged() throws IOException {
        commitAndTrim(3);
        Path copy = ledgerFile("baseline/5-1.jsonl.gz");
        byte[] good = Files.readAllBytes(copy);
        Files.delete(ledgerFile("checkpoint-head.json"));
        for (int i = 10; i < good.length; i += 37) {
            byte[] flipped = good.clone();
            flipped[i] ^= 1;
            for (byte[] bad : List.of(flipped, Arrays.copyOf(good, i))) {
                Files.write(copy, bad);
                assertThat(open().snapshot().files()).hasSize(3);
            }
        }
        assertThat(open().ledger().checkBaseline()).singleElement().asString().contains(copy + " is damaged");

        Files.writeString(ledgerFile("baseline/5-2.jsonl.gz"), "x");
        assertThatThrownBy(() -> open().head()).hasMessageContainingAll(copy.toString(), "damaged", "restore");
        Files.delete(copy);
        Files.delete(ledgerFile("baseline/5-2.jsonl.gz"));
        assertThatThrownBy(() -> open().head()).hasMessageContainingAll("baseline stands in", "restore");
    }

    @Test
    void whatTheHeadPointsAtOutlivesItsEntry() throws IOException {
        Loaded first = new Loaded(0, 0, List.of("a"));
        Loaded second = new Loaded(2, 2, List.of("b"));
        for (Loaded loaded : List.of(first, second)) {
            table.ledger().commit(new Append(0, List.of(), null, List.of(), 0, List.of(), List.of(), null, loaded));
        }
        commitAndTrim(3);
        Drop drop = new Drop(true, 0, false);
        long droppedAt = table.ledger().commit(drop).version();
        table.ledger().commit(new Fence(0));
        table.ledger().commit(new Fence(0));
        commitAndTrim(0);

        assertThat(List.of(open().loaded(2), open().loaded(3))).containsExactly(first, second);
        assertThat(entry((int) droppedAt)).doesNotExist();
        assertThat(open().ledger().landmark(droppedAt)).isEqualTo(drop);
    }

    @Test
    void replacedShardsAreDeletedInTime() throws IOException {
        grow();
        Snapshot old = open().snapshot();
        List<FileInfo> first =
                table.store().list(ledgerFile("checkpoint-shards").toString());
        clock = Clock.offset(clock, Duration.ofHours(1));
        table = open();
        grow();
        assertThat(table.store().list(ledgerFile("checkpoint-shards").toString()))
                .doesNotContainAnyElementsOf(first);
        assertThat(old.files()).hasSize(60 * 400);
        checkSnapshotEqualsReplay(open().ledger());
    }
}
