package dev.weir.compactor;

import dev.weir.base.Failures;
import dev.weir.base.ServiceLoop;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.change.DeadLetterFiles;
import dev.weir.table.change.UnplacedFiles;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.watch.Rota;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compaction and retention for a warehouse. Any number may run at once: of two that take the same files, one commits. */
public final class Compactor {
    private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
    private static final Duration INTERVAL = Duration.ofSeconds(30);
    private static final Duration IDLE_WAIT_PER_TABLE = Duration.ofSeconds(1);
    private static final Duration RETRY_FAILED_AFTER = Duration.ofMinutes(10);

    private final WriteContext context;
    private final MeterRegistry meters;
    private final Set<Integer> unpackable = ConcurrentHashMap.newKeySet();
    private final ServiceLoop loop = new ServiceLoop("compaction", RETRY_FAILED_AFTER);

    public Compactor(WriteContext context, MeterRegistry meters) {
        this.context = context;
        this.meters = meters;
    }

    /** A {@link #pass} that first takes in what other engines wrote, and returns once readers see its commits. */
    public void passAndShow(TableName name, CompactOptions options, Consumer<Outcome> outcomes) throws IOException {
        Table table = context.warehouse().table(name);
        if (context.cancellation().isCancelled() || !table.head().exists()) {
            return;
        }
        if (!context.isDryRun()) {
            context.readers().adopt(table);
        }
        long before = table.head().version();
        pass(name, options).forEach(outcomes);
        if (!context.isDryRun() && table.head().version() > before) {
            context.readers().show(table);
        }
    }

    /** Returns the partitions that needed work, by path. One that failed does not stop the rest. */
    public List<Outcome> pass(TableName name, CompactOptions options) {
        Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
        try {
            context.cancellation().check();
            TableView view = TableView.latest(context.warehouse().table(name));
            expireDeadLetters(view.table());
            // The merge looks after a change table.
            if (view.snapshot().head().exists() && !ChangeTable.is(view.definition())) {
                new TablePass(context, placed(view, options), options, unpackable, outcomes::add).run();
            }
        } catch (CancellationException e) {
            LOG.debug("{}: stopped", name);
        } catch (WeirException | IOException | UncheckedIOException e) {
            outcomes.add(Outcome.failed(name, Failures.describe(e)));
        }
        if (!context.isDryRun()) {
            outcomes.forEach(this::count);
        }
        return outcomes.stream()
                .sorted(Comparator.comparing(Outcome::partition))
                .toList();
    }

    /** Files under an earlier partition spec may be most of a table, so they stay unless all is asked for, or retention needs them. */
    private TableView placed(TableView view, CompactOptions options) throws IOException {
        TableName name = view.table().name();
        if ((!options.includeBusy() && context.settings(name).retention() == null)
                || !options.shard().owns(name, "")
                || !view.definition().isIceberg()) {
            return view;
        }
        try {
            if (!new UnplacedFiles(context, view).place(view.files())) {
                return view;
            }
            LOG.info("{}: the files of an earlier partition spec were moved to the present one", name);
        } catch (CommitRefusedException e) {
            LOG.debug("{}: {}", name, e.getMessage());
        }
        return TableView.latest(view.table());
    }

    private void expireDeadLetters(Table table) throws IOException {
        Duration retention = context.settings(table.name()).retention();
        if (retention != null && !context.isDryRun()) {
            Table landing = Objects.requireNonNullElse(context.warehouse().changesOf(table.name()), table);
            long count = new DeadLetterFiles(landing).discardBefore(table.nowMillis() - retention.toMillis());
            if (count > 0) {
                LOG.info("{}: deleted {} past its retention", table, Text.count(count, "dead letter"));
            }
        }
    }

    /**
     * Rewrites the files that still hold deleted rows, or the values of a dropped column.
     *
     * @throws WeirException if one cannot be
     */
    public void scrub(TableName name) throws IOException {
        context.attempt(attempt -> {
            if (!attempt.exists(name)) {
                return null;
            }
            TableView view = attempt.view(name);
            List<DataFile> files = new ArrayList<>();
            for (DataFile file : view.files()) {
                if (view.index().deletesFor(file) > 0 || view.index().holdsDroppedColumn(file)) {
                    files.add(file);
                }
            }
            if (!files.isEmpty() && new UnplacedFiles(attempt, view).place(files)) {
                throw new CommitRefusedException("files of an earlier partition spec were moved first");
            }
            List<Outcome> outcomes = new ArrayList<>();
            new TablePass(attempt, view, CompactOptions.DEFAULT, unpackable, outcomes::add).rewrite(files);
            for (Outcome outcome : outcomes) {
                String problem = PartitionPath.join(name.toString(), outcome.partition())
                        + " still holds deleted values: " + outcome.problem();
                if (outcome.problem() != null) {
                    throw outcome.action() == Outcome.Action.SUPERSEDED
                            ? new CommitRefusedException(problem)
                            : new WeirException(problem);
                }
            }
            return null;
        });
    }

    private void count(Outcome outcome) {
        if (outcome.action() == Outcome.Action.BUSY) {
            return;
        }
        Tags table = Tags.of("table", outcome.table().toString());
        add(
                "weir.compaction.partitions",
                "Partitions that compaction took up, by outcome",
                table.and("outcome", outcome.action().name().toLowerCase(Locale.ROOT)),
                1);
        if (outcome.problem() == null) {
            add(
                    "weir.compaction.files.removed",
                    "Files fewer after compaction",
                    table,
                    Math.max(0, outcome.filesBefore() - outcome.filesAfter()));
            add(
                    "weir.compaction.written.bytes",
                    "Bytes that compaction wrote",
                    table,
                    outcome.bytesAfter() - outcome.copiedBytes());
        }
    }

    private void add(String meter, String help, Tags tags, long amount) {
        Counter.builder(meter).description(help).tags(tags).register(meters).increment((double) amount);
    }

    /** Makes passes until {@link #stop}. */
    public void run() {
        Map<TableName, Instant> failedAt = new HashMap<>();
        Rota rota = new Rota(context.warehouse(), INTERVAL, IDLE_WAIT_PER_TABLE);
        loop.run(() -> {
            failedAt.values().removeIf(time -> time.plus(RETRY_FAILED_AFTER).isBefore(Instant.now()));
            rota.round(loop, context.warehouse().names(), name -> {
                if (failedAt.containsKey(name)) {
                    return false;
                }
                List<Outcome> outcomes = pass(name, CompactOptions.DEFAULT);
                for (Outcome outcome : outcomes) {
                    log(outcome);
                    if (outcome.action() == Outcome.Action.FAILED) {
                        failedAt.put(name, Instant.now());
                    }
                }
                return outcomes.isEmpty();
            });
            return INTERVAL;
        });
    }

    private static void log(Outcome outcome) {
        String where = PartitionPath.join(outcome.table().toString(), outcome.partition());
        switch (outcome.action()) {
            case FAILED -> LOG.error("{} was left as it is: {}", where, outcome.problem());
            case EXPIRED -> LOG.info("{} is past its retention and was dropped", where);
            case COMPACTED, SORTED ->
                LOG.info("{}: {} files became {}", where, outcome.filesBefore(), outcome.filesAfter());
            case BUSY, SUPERSEDED -> LOG.debug("{}: {}", where, outcome.action());
        }
    }

    /** Ends {@link #run}, or a pass, after the input file in hand. Unfinished partitions stay as they were. */
    public void stop() {
        context.cancellation().cancel();
        loop.stop();
    }
}
