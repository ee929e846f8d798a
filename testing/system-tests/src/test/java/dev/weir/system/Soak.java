package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.sandbox.WeirProcess;
import dev.weir.table.store.Stores;
import dev.weir.testkit.FaultyProxy;
import dev.weir.testkit.FaultyProxy.Fault;
import dev.weir.testkit.FaultyProxy.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills workers, compactors and reconcilers over S3 while records arrive. {@code -Dweir.soak.kills} sets how many, and
 * {@code -Dweir.soak.format=iceberg} the table's format.
 * Each kill is timed by the store's traffic, so that it falls on a process that is writing and not on one that starts.
 * Its name keeps it out of the ordinary build.
 */
class Soak {
    private static final int KILLS = Integer.getInteger("weir.soak.kills", 200);
    private static final long SEED = Long.getLong("weir.soak.seed", 1);
    private static final String FORMAT = System.getProperty("weir.soak.format", "hive");
    private static final int RECORDS_PER_TICK = 50;
    private static final Duration STUCK = Duration.ofMinutes(5);

    /** A place for one process at a time, which reaches the store through a proxy of its own. */
    private static final class Slot implements AutoCloseable {
        final SoakProcess launcher;
        final String command;
        final int mostWrites;
        final FaultyProxy proxy = new FaultyProxy(S3Server.PORT);
        final Path config;
        final AtomicInteger writesLeft = new AtomicInteger();
        final AtomicInteger kills = new AtomicInteger();
        volatile WeirProcess process;
        volatile Fault lastRequest;

        Slot(Pipeline pipeline, SoakProcess launcher, int mostWrites, String command) throws IOException {
            this.launcher = launcher;
            this.mostWrites = mostWrites;
            this.command = command;
            this.config = Files.writeString(
                    pipeline.directory.resolve(proxy.port() + ".yaml"),
                    pipeline.config().replace(":" + S3Server.PORT + "\"", ":" + proxy.port() + "\""));
            proxy.faults = this::killIfDue;
        }

        private Fault killIfDue(Request request) {
            proxy.requests.clear();
            boolean writes = request.line().matches("(PUT|DELETE|POST) .*")
                    && !request.line().contains(".tmp");
            if (!writes || writesLeft.decrementAndGet() != 0) {
                return Fault.NONE;
            }
            Fault fate = lastRequest;
            kills.incrementAndGet();
            process.kill();
            return fate;
        }

        void refill(Random random) throws IOException, InterruptedException {
            if (process != null) {
                if (process.isAlive()) {
                    return;
                }
                assertThat(process.exitCode()).as("%s", process).isEqualTo(128 + 9);
            }
            // The request that it dies sending may or may not arrive.
            lastRequest = random.nextBoolean() ? Fault.DROP : Fault.NONE;
            writesLeft.set(1 + random.nextInt(mostWrites));
            process = launcher.start(config, command);
        }

        @Override
        public void close() throws IOException {
            process.kill();
            proxy.close();
        }

        @Override
        public String toString() {
            return command + " " + kills;
        }
    }

    @Test
    void killsLoseAndDoubleNothing(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws Exception {
        String root = S3Server.BUCKET + "/" + UUID.randomUUID();
        try (Pipeline pipeline = new Pipeline(directory, 4)) {
            Map<String, String> hadoop = S3Server.properties(S3Server.PORT);
            StoredTable table = StoredTable.configure(
                    pipeline,
                    root,
                    Stores.of(hadoop).at(root),
                    S3Server.metastore().uri(),
                    hadoop,
                    "max_age: 1s",
                    "table_format: " + FORMAT);
            table.send(0, RECORDS_PER_TICK);
            pipeline.ingest();
            table.send(RECORDS_PER_TICK, 2 * RECORDS_PER_TICK);
            SoakProcess launcher = new SoakProcess(directory);
            List<Slot> slots = List.of(
                    new Slot(pipeline, launcher, 25, "ingest"),
                    new Slot(pipeline, launcher, 25, "ingest"),
                    new Slot(pipeline, launcher, 40, "compact --all"),
                    new Slot(pipeline, launcher, 120, "sync"));

            IcebergReader iceberg = FORMAT.equals("iceberg") ? new IcebergReader(table) : null;
            Random random = new Random(SEED);
            Callable<Long> rewritesSoFar = () -> iceberg == null ? rewrites(table) : iceberg.rewrites();
            long rewritesBefore = rewritesSoFar.call();
            int sent = 2 * RECORDS_PER_TICK;
            int kills = 0;
            Instant lastKill = Instant.now();
            while (kills < KILLS) {
                for (Slot slot : slots) {
                    slot.refill(random);
                }
                table.send(sent, sent + RECORDS_PER_TICK);
                sent += RECORDS_PER_TICK;
                Thread.sleep(200);
                int now = slots.stream().mapToInt(slot -> slot.kills.get()).sum();
                if (now > kills) {
                    kills = now;
                    lastKill = Instant.now();
                    System.out.println("kills: " + slots
                            + (iceberg == null ? "" : ", rewrites: " + (iceberg.rewrites() - rewritesBefore)));
                }
                assertThat(lastKill.plus(STUCK))
                        .as("somebody still writes; logs are in %s", directory)
                        .isInTheFuture();
            }
            for (Slot slot : slots) {
                slot.close();
            }
            long rewrites = rewritesSoFar.call() - rewritesBefore;

            pipeline.ingest();
            table.settle();
            if (iceberg == null) {
                table.checkHasOnce(sent);
            } else {
                try (iceberg) {
                    table.checkHasOnce(sent, iceberg.files());
                }
            }
            assertThat(pipeline.status().path("rows").asInt()).isEqualTo(sent);
            assertThat(rewrites).as("rewrites among the kills").isGreaterThan(KILLS / 20);
            System.out.println(
                    kills + " kills " + slots + ", " + rewrites + " rewrites, " + sent + " records: 0 lost, 0 doubled");
        }
    }

    private static long rewrites(StoredTable table) throws IOException {
        return table.files(table.home() + ".weir/ledger").stream()
                .filter(entry ->
                        new String(Pipeline.call(() -> table.store().read(entry)), UTF_8).contains("\"rewrite\""))
                .count();
    }
}
