package dev.weir.cli;

import dev.weir.cli.monitor.Endpoint;
import dev.weir.cli.monitor.WarehouseGauges;
import dev.weir.compactor.Compactor;
import dev.weir.ingest.IngestWorker;
import dev.weir.ingest.WorkerSettings;
import dev.weir.sync.CatalogSync;
import dev.weir.table.definition.ChangeTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Runs services side by side, with metrics and health, until a signal comes or one of them ends. */
public final class Services {
    private static final int GAUGE_SECONDS = 15;

    private record Service(String name, Callable<Integer> run, Runnable stop) {}

    private final Session session;
    private final Endpoint endpoint;
    private final List<Service> services = new ArrayList<>();
    private BooleanSupplier stuck = () -> false;

    public Services(Session session) throws IOException {
        this.session = session;
        this.endpoint = session.serveMetrics();
    }

    public Services ingest(Runnable onCommit) throws IOException {
        IngestWorker worker = new IngestWorker(
                session.warehouse(),
                new WorkerSettings(session.kafka(), session.budget(), session.meters(), onCommit),
                session.config().feeds());
        stuck = worker::isStuck;
        return add(
                "ingest",
                () -> worker.run(false).stream().allMatch(report -> report.failure() == null)
                        ? WeirCommand.DONE
                        : WeirCommand.FAILED,
                worker::stop);
    }

    public Services compact() {
        Compactor compactor = session.newCompactor();
        if (session.config().feeds().stream()
                .anyMatch(feed -> ChangeTable.keyedTableOf(feed.table().name()) != null)) {
            KeyedMerges merges = new KeyedMerges(session, false);
            add(
                    "merge",
                    () -> {
                        merges.run();
                        return WeirCommand.DONE;
                    },
                    merges::stop);
        }
        return add(
                "compact",
                () -> {
                    compactor.run();
                    return WeirCommand.DONE;
                },
                compactor::stop);
    }

    /** Also serves the figures of the warehouse, since sync reads every ledger anyway. */
    public Services sync() {
        CatalogSync catalog = session.catalog();
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        session.own(timer::shutdownNow);
        var unused = timer.scheduleWithFixedDelay(
                new WarehouseGauges(session.warehouse(), session.config()::settings, session.meters()),
                0,
                GAUGE_SECONDS,
                TimeUnit.SECONDS);
        return add(
                "sync",
                () -> {
                    catalog.run();
                    return WeirCommand.DONE;
                },
                catalog::stop);
    }

    private Services add(String name, Callable<Integer> run, Runnable stop) {
        services.add(new Service(name, run, stop));
        return this;
    }

    /** Stops them in the order that they were added, so that sync sees the last commit. Returns the worst exit code. */
    public int run() throws Exception {
        CountDownLatch ending = new CountDownLatch(1);
        session.onStop(ending::countDown);
        List<FutureTask<Integer>> tasks = new ArrayList<>();
        for (Service service : services) {
            FutureTask<Integer> task = new FutureTask<>(service.run) {
                @Override
                protected void done() {
                    ending.countDown();
                }
            };
            tasks.add(task);
            new Thread(task, service.name).start();
        }
        endpoint.started(stuck);
        ending.await();
        endpoint.stopping();
        int code = WeirCommand.DONE;
        Throwable failure = null;
        for (int i = 0; i < services.size(); i++) {
            services.get(i).stop.run();
            try {
                code = Math.max(code, tasks.get(i).get());
            } catch (ExecutionException e) {
                failure = e.getCause();
            }
        }
        if (failure != null) {
            throw failure instanceof Exception exception ? exception : new IllegalStateException(failure);
        }
        return code;
    }
}
