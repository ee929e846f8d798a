package dev.weir.cli;

import dev.weir.base.Task;
import dev.weir.cli.mirror.DiscoveryService;
import dev.weir.cli.monitor.Endpoint;
import dev.weir.cli.monitor.WarehouseGauges;
import dev.weir.compactor.Compactor;
import dev.weir.ingest.IngestWorker;
import dev.weir.keyed.Merger;
import dev.weir.sync.CatalogSync;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Runs services side by side, with metrics and health, until a signal comes or one of them ends. */
public final class Services {
    private record Service(String name, Task.Work run, Runnable stop) {}

    private final Session session;
    private final Endpoint endpoint;
    private final List<Service> services = new ArrayList<>();
    private volatile int code = WeirCommand.DONE;

    public Services(Session session) throws IOException {
        this.session = session;
        this.endpoint = session.serveMetrics();
    }

    public Services ingest(Runnable onCommit) throws IOException {
        IngestWorker worker = session.newIngestWorker(false, onCommit);
        if (!session.config().tables().open().isEmpty()) {
            worker.stayOpen();
            DiscoveryService discovery = new DiscoveryService(session.newDiscovery(true), worker, session.meters());
            add(
                    "discovery",
                    () -> {
                        discovery.run();
                        if (discovery.hasRefusals()) {
                            code = WeirCommand.FAILED;
                        }
                    },
                    discovery::stop);
        }
        return add(
                "ingest",
                () -> {
                    if (!worker.run()) {
                        code = WeirCommand.FAILED;
                    }
                },
                worker::stop);
    }

    public Services compact() {
        Compactor compactor = new Compactor(session.newContext(false), session.meters());
        if (!session.tables().keyedTables().isEmpty()
                || !session.config().tables().open().isEmpty()) {
            Merger merger =
                    new Merger(session.newContext(false), session.tables().keyedTables(), session.meters());
            add("merge", () -> merger.run(session.catalog()::wake), merger::stop);
        }
        return add("compact", compactor::run, compactor::stop);
    }

    /** Also serves the figures of the warehouse, since sync reads every ledger anyway. */
    public Services sync() {
        CatalogSync catalog = session.catalog();
        session.own(
                new WarehouseGauges(session.warehouse(), session.tables()::settings, session.meters()).start()::stop);
        return add("sync", catalog::run, catalog::stop);
    }

    private Services add(String name, Task.Work run, Runnable stop) {
        services.add(new Service(name, run, stop));
        return this;
    }

    /** Stops them in the order that they were added, so that sync sees the last commit. Returns the exit code. */
    public int run() throws IOException, InterruptedException {
        CountDownLatch ending = new CountDownLatch(1);
        session.onStop(ending::countDown);
        List<Task> tasks = new ArrayList<>();
        for (Service service : services) {
            tasks.add(Task.start(service.name, () -> {
                try {
                    service.run.run();
                } finally {
                    ending.countDown();
                }
            }));
        }
        endpoint.setReady(true);
        try {
            ending.await();
            endpoint.setReady(false);
            for (int i = 0; i < services.size(); i++) {
                services.get(i).stop.run();
                tasks.get(i).await();
            }
        } finally {
            services.forEach(service -> service.stop.run());
        }
        return code;
    }
}
