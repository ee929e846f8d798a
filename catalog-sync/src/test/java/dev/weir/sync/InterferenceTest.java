package dev.weir.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.sync.reconcile.Reconciler;
import dev.weir.sync.reconcile.Timing;
import dev.weir.table.CrossCheck;
import dev.weir.table.HiveTable;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What people and other engines do to a table's files while it is being rewritten. */
class InterferenceTest {
    private static final Duration GRACE = Duration.ofHours(1);

    @TempDir
    Path directory;

    private final ManualClock clock = new ManualClock();
    private MemoryCatalog catalog = new MemoryCatalog();
    private Writer writer;
    private DataFile input;
    private DataFile kept;

    @BeforeEach
    void createTable() throws IOException {
        writer = Writer.create(warehouse("first"), "db.t", "id:bigint,p:string", "p");
        input = writer.append("p=a", 0, 2);
        kept = writer.append("p=a", 100, 101);
    }

    private Warehouse warehouse(String name) {
        return new Warehouse(Stores.of(Map.of()), directory.resolve(name).toString(), clock.environment());
    }

    private void pass(boolean accept) throws IOException {
        Reconciler reconciler = new Reconciler(
                writer.table,
                catalog,
                catalog == null ? Timing.NO_METASTORE : Timing.of(GRACE),
                new SimpleMeterRegistry());
        assertThat(reconciler.tryPass(true, accept)).isTrue();
        reconciler.state().requireNoneStuck(writer.table.name());
    }

    private void pass() throws IOException {
        pass(false);
    }

    private Path shown() {
        return catalog == null ? writer.home("p=a") : Path.of(Stores.normalize(catalog.locations.get("p=a")));
    }

    private void checkComesToRestWith(String rows) throws IOException {
        for (int i = 0; i < 4; i++) {
            assertThat(Writer.read(shown().toString())).isEqualTo(rows);
            assertThat(rows).startsWith(writer.partition("p=a").rows() + "|");
            clock.advance(GRACE);
            pass();
        }
        assertThat(shown()).isEqualTo(writer.home("p=a"));
        assertThat(Writer.tree(writer.table.layout().sides())).isEmpty();
    }

    @Test
    void aRewriteOfAFileThatWasDeletedMeanwhileIsRefused() throws IOException {
        pass();
        TableView view = TableView.latest(writer.table);
        try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.COMPACT)) {
            rewrite.retire(input);
            rewrite.copy(view, input);
            rewrite.expect(CrossCheck.rows(2));
            Files.delete(writer.home("p=a").resolve(input.name()));
            assertThatThrownBy(rewrite::commit)
                    .isInstanceOf(CommitRefusedException.class)
                    .hasMessageContaining("deleted outside Weir");
        }
        pass();
        checkComesToRestWith("1|100");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInputThatIsDeletedBeforeTheRewriteIsShownStopsItsPartitionAlone(boolean metastore) throws IOException {
        catalog = metastore ? catalog : null;
        pass();
        writer.update(10, 12, input);
        Files.delete(writer.home("p=a").resolve(input.name()));
        writer.append("p=b", 7, 8);
        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(this::pass)
                    .hasMessageContainingAll("partition p=a: files were deleted", "weir sync --accept db.t");
            assertThat(Writer.read(shown().toString())).isEqualTo("1|100");
            clock.advance(GRACE);
        }
        assertThat(Writer.read(writer.home("p=b").toString())).isEqualTo("1|7");
        pass(true);
        checkComesToRestWith("3|121");
    }

    @Test
    void whereASlowPublishersCopyMayStillLandTheHomeWaitsEvenIfTheMoveIsCutShort() throws IOException {
        Store disk = writer.table.store();
        Store byCopy = (Store) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    try {
                        return method.getName().equals("renamesInto") ? false : method.invoke(disk, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
        writer = new Writer(
                new Warehouse(path -> byCopy, directory.resolve("first").toString(), clock.environment())
                        .hiveTable(writer.table.name()));
        pass();
        writer.update(10, 12, input);
        Files.delete(writer.home("p=a").resolve(input.name()));
        assertThatThrownBy(this::pass).hasMessageContaining("files were deleted");

        catalog.down = true;
        assertThatThrownBy(() -> pass(true)).hasMessageContaining("the catalog is down");
        catalog.down = false;
        clock.advance(Duration.ofMinutes(10));
        pass(true);

        assertThat(Writer.read(writer.home("p=a").toString())).isEqualTo("1|100");
        checkComesToRestWith("3|121");
    }

    @Test
    void anInputThatIsDeletedDuringTheGracePeriodStopsThePartitionUntilItIsBack() throws IOException {
        pass();
        writer.update(10, 12, input);
        pass();
        Path file = writer.home("p=a").resolve(input.name());
        Path away = Files.move(file, directory.resolve("away"));
        writer.update(100, 101, kept, writer.append("p=a", 5, 6));
        clock.advance(GRACE);
        assertThatThrownBy(this::pass).hasMessageContaining("files were deleted from " + writer.home("p=a"));
        Files.move(away, file);
        pass();
        checkComesToRestWith("3|121");
    }

    @ParameterizedTest
    @ValueSource(strings = {"side", "home", "home again"})
    void aKeptFileThatIsDeletedFromEitherDirectoryStaysDeleted(String where) throws IOException {
        pass();
        writer.update(10, 12, input);
        pass();
        if (where.equals("home again")) {
            clock.advance(GRACE);
            pass();
        }
        Files.delete((where.equals("side") ? shown() : writer.home("p=a")).resolve(kept.name()));
        pass();
        checkComesToRestWith("2|21");
    }

    @Test
    void anOverwriteOfTheSideDirectoryIsHonoured() throws IOException {
        pass();
        writer.update(10, 12, input);
        pass();
        for (String name : Writer.tree(shown().toString())) {
            Files.delete(shown().resolve(name));
        }
        Writer.parquet(shown().resolve("000000_0"), 7, 8);
        pass();
        checkComesToRestWith("1|7");
    }

    @Test
    void aCopyOfATableDoesNotAdoptItsRetiredFiles() throws IOException {
        catalog = null;
        Writer.parquet(writer.home("p=a").resolve("retired"), 20, 23);
        Writer.parquet(writer.home("p=a").resolve("live"), 1000, 1001);
        pass();
        writer.update(
                20,
                23,
                writer.partition("p=a").files().values().stream()
                        .filter(file -> file.rows() == 3)
                        .toArray(DataFile[]::new));
        copy(directory.resolve("first"), directory.resolve("second"));
        writer = new Writer(warehouse("second").hiveTable(TableName.parse("db.t")));

        assertThatThrownBy(this::pass)
                .hasMessageContainingAll("p=a/retired has the name and size", "moved or copied", "--accept");
        assertThat(Writer.read(shown().toString())).isEqualTo("7|1164");
        pass(true);
        checkComesToRestWith("7|1164");
        assertThat(shown().resolve("retired")).doesNotExist();
    }

    @Test
    void aRetiredFileThatIsPutBackAfterItsDeletionIsAdopted() throws IOException {
        catalog = null;
        Path theirs = Writer.parquet(writer.home("p=a").resolve("theirs"), 20, 23);
        pass();
        writer.overwrite("p=a", 1, 2);
        pass();
        Files.setLastModifiedTime(Writer.parquet(theirs, 20, 23), FileTime.fromMillis(0));
        pass();
        checkComesToRestWith("4|64");
    }

    @Test
    void anOldLedgerDeletesNoneOfTheFilesThatItDoesNotKnow() throws IOException {
        catalog = null;
        pass();
        Path work = Path.of(writer.table.layout().work());
        copy(work, directory.resolve("backup"));
        writer.update(10, 12, input);
        pass();
        Files.move(work, directory.resolve("newest"));
        copy(directory.resolve("backup"), work);
        writer = new Writer(warehouse("first").hiveTable(TableName.parse("db.t")));

        assertThatThrownBy(this::pass).hasMessageContaining("the ledger does not have it");
        assertThat(Writer.read(shown().toString())).isEqualTo("3|121");
    }

    @Test
    void aTableWhoseLedgerIsGoneTakesNoRowsUntilItIsAttachedAndNoRecordsUntilItIsResumed() throws IOException {
        pass();
        Files.move(Path.of(writer.table.layout().work()), directory.resolve("gone"));
        Warehouse warehouse = warehouse("first");
        HiveTable table = warehouse.hiveTable(writer.table.name());
        for (ThrowingCallable write : List.<ThrowingCallable>of(
                () -> Writer.create(warehouse, "db.t", "id:bigint,p:string", "p"),
                table::uniqueName,
                () -> table.ledger().commit(new Append(0, List.of())))) {
            assertThatThrownBy(write).hasMessageContainingAll("its ledger", "is gone", "weir attach db.t");
        }
        assertThat(table.head().version()).isZero();

        try (CatalogSync sync = new CatalogSync(warehouse, null, new SimpleMeterRegistry())) {
            assertThat(sync.attach(table.name(), null).rows()).isEqualTo(3);
        }
        assertThatThrownBy(table::requireNotSuspended).hasMessageContainingAll("offsets are not known", "--from-end");
    }

    @Test
    void aDroppedExternalPartitionThatIsListedAgainComesBack() throws IOException {
        pass();
        try (PendingRewrite rewrite = TableView.latest(writer.table).rewrite(Rewrite.Operation.OVERWRITE)) {
            rewrite.release("p=a");
            rewrite.commit();
        }
        for (int i = 0; i < 3; i++) {
            pass();
            clock.advance(GRACE);
        }
        assertThat(catalog.locations).isEmpty();
        catalog.locations.put("p=a", "file:" + writer.home("p=a"));
        pass();
        checkComesToRestWith("3|101");
    }

    @Test
    void aPartitionThatIsRewrittenAllTheTimeStillComesHome() throws IOException {
        pass();
        for (int id = 0; id < 3; id++) {
            writer.append("p=a", 50, 51);
            writer.overwrite("p=a", id, id + 1);
            pass();
            clock.advance(GRACE.dividedBy(2));
        }
        assertThat(Writer.read(writer.home("p=a").toString())).isEqualTo("1|2");
    }

    /** As {@code cp -r} does, with new modification times. */
    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Path copy = Files.copy(path, to.resolve(from.relativize(path).toString()));
                Files.setLastModifiedTime(
                        copy,
                        FileTime.fromMillis(Files.getLastModifiedTime(path).toMillis() + 1));
            }
        }
    }
}
