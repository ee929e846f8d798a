package dev.weir.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.credentials.ImmutableCredential;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;

/** Iceberg's own REST handlers on loopback, over its catalog and files in memory. It has no {@code register}. */
final class RestServer implements AutoCloseable {
    static final String TOKEN = "dummy-token";
    private static final Map<Class<?>, Integer> STATUS = Map.of(
            NoSuchTableException.class, 404,
            NoSuchNamespaceException.class, 404,
            AlreadyExistsException.class, 409,
            CommitFailedException.class, 409,
            NotAuthorizedException.class, 401);

    final InMemoryCatalog catalog = new InMemoryCatalog();
    /** Judges each request's Authorization header. */
    volatile Predicate<String> admits = header -> true;

    volatile boolean losesNextAnswer;
    volatile boolean stages = true;
    volatile boolean purged;

    /** The keys for a client that asks for them. */
    volatile Supplier<Map<String, String>> vends = Map::of;

    private final ObjectMapper json = new ObjectMapper()
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    RestServer() throws IOException {
        RESTSerializers.registerAll(json);
        catalog.initialize("rest", Map.of(CatalogProperties.WAREHOUSE_LOCATION, "s3://lake/rest"));
        server.createContext("/", this::serve);
        server.start();
    }

    URI uri() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Object answer;
            int status = 200;
            try {
                answer = withKeys(
                        exchange, answer(exchange, exchange.getRequestBody().readAllBytes()));
            } catch (RuntimeException e) {
                status = STATUS.getOrDefault(e.getClass(), 500);
                answer = ErrorResponse.builder()
                        .responseCode(status)
                        .withType(e.getClass().getSimpleName())
                        .withMessage(e.toString())
                        .build();
            }
            if (losesNextAnswer && exchange.getRequestMethod().equals("POST")) {
                losesNextAnswer = false;
                return;
            }
            byte[] body = answer == null ? new byte[0] : json.writeValueAsBytes(answer);
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(answer == null ? 204 : status, answer == null ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private Object answer(HttpExchange exchange, byte[] body) throws IOException {
        List<String> path = List.of(exchange.getRequestURI().getPath().split("/"));
        String route = exchange.getRequestMethod() + " "
                + exchange.getRequestURI().getPath().replaceAll("(namespaces|tables)/[^/]+", "$1/*");
        if (route.equals("POST /v1/oauth/tokens") && new String(body, UTF_8).contains("client_secret=dummy-secret")) {
            return OAuthTokenResponse.builder()
                    .withToken(TOKEN)
                    .withTokenType("bearer")
                    .build();
        }
        if (!admits.test(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")))) {
            throw new NotAuthorizedException("who is that?");
        }
        Namespace namespace = path.size() > 3 ? Namespace.of(path.get(3)) : Namespace.empty();
        TableIdentifier table = path.size() > 5 ? TableIdentifier.of(namespace, path.get(5)) : null;
        return switch (route) {
            case "GET /v1/config" -> ConfigResponse.builder().build();
            case "GET /v1/namespaces" -> CatalogHandlers.listNamespaces(catalog, namespace);
            case "POST /v1/namespaces" ->
                CatalogHandlers.createNamespace(catalog, json.readValue(body, CreateNamespaceRequest.class));
            case "GET /v1/namespaces/*" -> CatalogHandlers.loadNamespace(catalog, namespace);
            case "POST /v1/namespaces/*/tables" -> create(namespace, json.readValue(body, CreateTableRequest.class));
            case "GET /v1/namespaces/*/tables/*" ->
                CatalogHandlers.loadTable(catalog, table, RESTCatalogProperties.SnapshotMode.ALL);
            case "POST /v1/namespaces/*/tables/*" ->
                CatalogHandlers.updateTable(catalog, table, json.readValue(body, UpdateTableRequest.class));
            case "DELETE /v1/namespaces/*/tables/*" -> {
                CatalogHandlers.dropTable(catalog, table);
                purged = String.valueOf(exchange.getRequestURI().getQuery()).contains("purgeRequested=true");
                yield null;
            }
            default -> throw new UnsupportedOperationException(route);
        };
    }

    private Object create(Namespace namespace, CreateTableRequest request) {
        if (request.stageCreate() && !stages) {
            throw new UnsupportedOperationException("stage-create");
        }
        return request.stageCreate()
                ? CatalogHandlers.stageTableCreate(catalog, namespace, request)
                : CatalogHandlers.createTable(catalog, namespace, request);
    }

    private Object withKeys(HttpExchange exchange, Object answer) {
        if (!(answer instanceof LoadTableResponse table)
                || !exchange.getRequestHeaders().containsKey("X-Iceberg-Access-Delegation")) {
            return answer;
        }
        return LoadTableResponse.builder()
                .withTableMetadata(table.tableMetadata())
                .addCredential(ImmutableCredential.builder()
                        .prefix(table.tableMetadata().location())
                        .config(vends.get())
                        .build())
                .build();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
