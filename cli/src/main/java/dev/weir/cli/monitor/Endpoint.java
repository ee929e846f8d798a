package dev.weir.cli.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.weir.base.Health;
import dev.weir.base.Supervisor;
import dev.weir.base.Task;
import dev.weir.base.Version;
import dev.weir.base.WeirException;
import dev.weir.cli.config.Secrets;
import dev.weir.cli.config.UsageException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code /metrics}, {@code /healthz} and {@code /readyz}, and changes nothing. */
public final class Endpoint implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Endpoint.class);
    private static final int THREADS = 8;

    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final JvmGcMetrics collector = new JvmGcMetrics();
    private final Health health = Supervisor.health();
    private final HttpServer server;
    private volatile boolean ready;

    /** @param exactly whether no other port will do */
    public Endpoint(InetSocketAddress address, boolean exactly) throws IOException {
        // A client that never finishes its request must not keep a probe waiting.
        System.setProperty("sun.net.httpserver.maxReqTime", "5");

        Stream.of(
                        new JvmMemoryMetrics(),
                        collector,
                        new JvmThreadMetrics(),
                        new ProcessorMetrics(),
                        new UptimeMetrics())
                .forEach(binder -> binder.bindTo(meters));
        Gauge.builder("weir.version", () -> 1)
                .description("Always 1")
                .tag("version", Version.NUMBER)
                .register(meters);
        server = listen(address, exactly);
        Executor threads = Supervisor.threads(THREADS);
        server.setExecutor(exchange -> Task.start(threads, "http", exchange::run));
        server.createContext("/", this::answer);
        server.start();
        LOG.info(
                "metrics at http://{}:{}/metrics",
                address.getHostString(),
                server.getAddress().getPort());
    }

    private static HttpServer listen(InetSocketAddress address, boolean exactly) throws IOException {
        if (address.isUnresolved()) {
            throw new UsageException(
                    "metrics.host is " + address.getHostString() + ", which has no address; use 127.0.0.1 or 0.0.0.0");
        }
        try {
            return HttpServer.create(address, 0);
        } catch (BindException e) {
            if (exactly) {
                throw new WeirException("cannot listen on " + address.getHostString() + ":" + address.getPort() + " ("
                        + e.getMessage() + "); stop what holds it, or set metrics.port to another, or to 0 for any");
            }
            // Services that share a config often share a machine too.
            LOG.warn(
                    "cannot listen on metrics.port {} ({}), so a free port is used", address.getPort(), e.getMessage());
            return HttpServer.create(new InetSocketAddress(address.getAddress(), 0), 0);
        }
    }

    public MeterRegistry meters() {
        return meters;
    }

    public void setReady(boolean isReady) {
        ready = isReady;
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (!exchange.getRequestMethod().matches("GET|HEAD")) {
                send(exchange, 405, "read-only\n");
                return;
            }
            String problems = Secrets.hide(String.join("\n", health.problems()));
            boolean well = problems.isEmpty();
            switch (exchange.getRequestURI().getPath()) {
                case "/metrics" -> send(exchange, 200, SparsePage.of(meters.scrape()));
                case "/healthz" -> send(exchange, well ? 200 : 503, well ? "ok\n" : problems + "\n");
                case "/readyz" -> send(exchange, ready && well ? 200 : 503, ready && well ? "ok\n" : "not ready\n");
                default -> send(exchange, 404, "try /metrics, /healthz or /readyz\n");
            }
        } catch (Error e) {
            // The server would only log it.
            Supervisor.died(e);
        }
    }

    private static void send(HttpExchange exchange, int status, String text) throws IOException {
        byte[] body = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : text.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
        collector.close();
    }
}
