package dev.weir.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.base.Progress;
import dev.weir.base.ServiceLoop;
import dev.weir.base.Text;
import dev.weir.cli.Services;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.Secrets;
import dev.weir.cli.config.UsageException;
import dev.weir.cli.mirror.DiscoveryService;
import dev.weir.ingest.IngestWorker;
import dev.weir.ingest.intake.TableReport;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description =
                "Start as many as you like: they share the topics' partitions. SIGTERM or Ctrl-C commits what is in memory, and exits 0.",
        footer = "  weir ingest --until-caught-up")
public final class IngestCommand extends WeirCommand {
    private static final Duration REFRESH = Duration.ofMillis(500);

    @Option(names = "--until-caught-up", description = "Read to the end offsets seen at the start, commit, and exit.")
    private boolean untilCaughtUp;

    @Override
    protected @Nullable String job() {
        return untilCaughtUp ? "ingest" : null;
    }

    @Override
    protected int run(Session session) throws Exception {
        if (!session.config().tables().readKafka()) {
            throw new UsageException(session.config().file()
                    + ": no table has a topic; add one under tables, or make a config with weir init");
        }
        if (!untilCaughtUp) {
            return new Services(session).ingest(() -> {}).run();
        }
        IngestWorker worker = session.newIngestWorker(true, () -> {});
        session.onStop(worker::stop);
        DiscoveryService discovery = new DiscoveryService(session.newDiscovery(true), worker, session.meters());
        discovery.look();
        boolean landed = catchUp(worker) && !discovery.hasRefusals();
        worker.reports().forEach(report -> session.print(() -> text(report), () -> json(report)));
        return landed ? DONE : FAILED;
    }

    private static boolean catchUp(IngestWorker worker) throws IOException {
        ServiceLoop display = new ServiceLoop("the progress line", REFRESH);
        try (Progress progress = new Progress("catching up", 0, records -> Text.count(records, "record"))) {
            AtomicLong most = new AtomicLong();
            display.start("progress", () -> {
                long lag = worker.reports().stream()
                        .mapToLong(TableReport::lagRecords)
                        .sum();
                long total = most.accumulateAndGet(lag, Math::max);
                progress.show(total - lag, total);
                return REFRESH;
            });
            return worker.run();
        } finally {
            display.stop();
        }
    }

    private static String text(TableReport report) {
        return report.table() + ": landed " + Text.count(report.rows(), "row") + " in "
                + Text.count(report.files(), "file") + " (" + Text.bytes(report.bytes()) + ")"
                + (report.deadLetters() == 0 ? "" : ", " + Text.count(report.deadLetters(), "dead letter"))
                + (report.tombstones() == 0 ? "" : ", " + Text.count(report.tombstones(), "tombstone"))
                + (report.filtered() == 0 ? "" : ", " + Text.count(report.filtered()) + " filtered out")
                + (report.failure() == null ? "" : "; stopped");
    }

    private static JsonNode json(TableReport report) {
        return Json.of(report)
                .put("failure", report.failure() == null ? null : Secrets.hide(report.failure()))
                .without("lag_records");
    }
}
