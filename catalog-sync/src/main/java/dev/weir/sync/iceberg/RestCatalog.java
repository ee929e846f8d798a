package dev.weir.sync.iceberg;

import dev.weir.base.Failures;
import dev.weir.base.WeirException;
import dev.weir.sync.catalog.CatalogUnreachableException;
import dev.weir.table.definition.TableName;
import dev.weir.table.iceberg.IcebergCatalog;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.store.Stores;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog.TableBuilder;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog.SessionContext;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/** Iceberg tables behind a REST server. It connects on first use. Files go through Weir's own stores. */
public final class RestCatalog implements IcebergCatalog, Closeable {
    /** The library waits for minutes by default. Callers pause and retry, and say why. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "rest.client.connection-timeout-ms", "20000",
            "rest.client.socket-timeout-ms", "60000",
            "rest.client.max-retries", "1",
            "rest-metrics-reporting-enabled", "false");

    private static final String DELEGATION = "header.X-Iceberg-Access-Delegation";

    /** The property of a table that has been created, and counts only from its first commit on. */
    private static final String PLACEHOLDER = "weir.placeholder";

    private final Stores stores;
    private final URI uri;
    private final Map<String, String> properties = new HashMap<>(DEFAULTS);
    private final SessionContext context = SessionContext.createEmpty();
    private @Nullable RESTSessionCatalog catalog;

    /** @param properties the client's, under Iceberg's own names */
    public RestCatalog(URI uri, Map<String, String> properties, Stores stores) {
        this.uri = uri;
        this.stores = stores;
        this.properties.putAll(properties);
        this.properties.put(CatalogProperties.URI, uri.toString());
    }

    public URI probe() throws IOException {
        Failures.checked(() -> ask("list namespaces", () -> catalog().listNamespaces(context)));
        return uri;
    }

    @Override
    public TableOperations operations(TableName name, FileIO io) {
        return new Operations(name, io);
    }

    @Override
    public TableMetadata prepare(TableOperations operations, TableMetadata proposed, Start start) {
        return ((Operations) operations).prepare(proposed, start);
    }

    @Override
    public boolean placesTables() {
        return properties.keySet().stream().anyMatch(DELEGATION::equalsIgnoreCase);
    }

    @Override
    public void drop(TableName name, TableMetadata last, boolean purge) throws IOException {
        try {
            TableMetadata listed = operations(name, new InMemoryFileIO()).refresh();
            if (listed != null && listed.uuid().equals(last.uuid())) {
                ask(
                        "drop " + name,
                        () -> purge
                                ? catalog().purgeTable(context, identifier(name))
                                : catalog().dropTable(context, identifier(name)));
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static TableIdentifier identifier(TableName name) {
        return TableIdentifier.of(name.database(), name.table());
    }

    private synchronized RESTSessionCatalog catalog() {
        if (catalog == null) {
            RESTSessionCatalog opened = new RESTSessionCatalog(
                    config -> HTTPClient.builder(config)
                            .uri(config.get(CatalogProperties.URI))
                            .withHeaders(RESTUtil.configHeaders(config))
                            .build(),
                    (session, config) -> new VendedKeys(config));
            opened.initialize("weir", properties);
            catalog = opened;
        }
        return catalog;
    }

    /** @param what completes "the catalog refused to" */
    private <T> T ask(String what, Supplier<T> call) {
        try {
            return call.get();
        } catch (BadRequestException
                | NotAuthorizedException
                | ForbiddenException
                | IllegalArgumentException
                | UnsupportedOperationException e) {
            throw new WeirException(
                    "the catalog at " + uri + " refused to " + what + " (" + e.getMessage()
                            + "); check metastore.properties and the account's rights",
                    e);
        } catch (RESTException e) {
            throw new UncheckedIOException(new CatalogUnreachableException(
                    "the catalog at " + uri + " did not answer when asked to " + what + " (" + e.getMessage()
                            + "); check metastore.uri, and that the server is up",
                    e));
        }
    }

    private final class Operations extends CatalogOperations {
        private final TableName name;
        private @Nullable TableOperations remote;
        private @Nullable Consumer<TableMetadata> firstCommit;

        Operations(TableName name, FileIO io) {
            super(io);
            this.name = name;
        }

        /** Loads it afresh, since the library's refresh refuses a table that was dropped and made again. */
        private TableOperations read() {
            return ask(
                    "read " + name,
                    () -> ((HasTableOperations) catalog().loadTable(context, identifier(name))).operations());
        }

        private @Nullable TableOperations find() {
            try {
                TableOperations found = read();
                VendedKeys.grant(found, found.current().location(), stores, this::read);
                return found;
            } catch (NoSuchTableException | NoSuchNamespaceException absent) {
                return null;
            }
        }

        @Override
        @Nullable
        TableMetadata load(@Nullable TableMetadata known) {
            remote = find();
            if (remote == null || isPlaceholder(remote.current())) {
                return null;
            }
            TableMetadata latest = remote.current();
            return known != null && Objects.equals(known.metadataFileLocation(), latest.metadataFileLocation())
                    ? known
                    : latest;
        }

        private static boolean isPlaceholder(TableMetadata table) {
            return table.properties().containsKey(PLACEHOLDER)
                    && table.snapshots().isEmpty();
        }

        /** Not every server can stage a table, so only one that must not be seen without its files is staged. */
        synchronized TableMetadata prepare(TableMetadata proposed, Start start) {
            createNamespace();
            TableOperations found = find();
            try {
                if (found == null && start != Start.EMPTY) {
                    BaseTransaction staged = ask("stage " + name, () ->
                            (BaseTransaction) builder(proposed, start).createTransaction());
                    VendedKeys.grant(
                            staged.underlyingOps(), staged.currentMetadata().location(), stores, this::read);
                    firstCommit = first -> staged.underlyingOps().commit(null, first);
                    return staged.currentMetadata();
                }
                if (found == null) {
                    ask(
                            "create " + name,
                            () -> builder(proposed, start)
                                    .withProperty(PLACEHOLDER, "true")
                                    .create());
                }
            } catch (AlreadyExistsException raced) {
                // Another process is at the same step.
            }
            TableOperations listed = found == null ? find() : found;
            if (listed == null || !isPlaceholder(listed.current())) {
                throw new CommitRefusedException("another process made " + name + " meanwhile");
            }
            TableMetadata empty = listed.current();
            firstCommit = first -> listed.commit(empty, first);
            String location = start == Start.FILES_IN_PLACE ? proposed.location() : empty.location();
            return TableMetadata.buildFrom(empty.buildReplacement(
                            proposed.schema(), proposed.spec(), proposed.sortOrder(), location, proposed.properties()))
                    .removeProperties(Set.of(PLACEHOLDER))
                    .build();
        }

        private TableBuilder builder(TableMetadata proposed, Start start) {
            return catalog()
                    .buildTable(context, identifier(name), proposed.schema())
                    .withPartitionSpec(proposed.spec())
                    .withLocation(placesTables() && start != Start.FILES_IN_PLACE ? null : proposed.location())
                    .withProperties(proposed.properties())
                    .withProperty(TableProperties.FORMAT_VERSION, Integer.toString(proposed.formatVersion()));
        }

        private void createNamespace() {
            Namespace database = Namespace.of(name.database());
            try {
                ask("create namespace " + database, () -> {
                    if (!catalog().namespaceExists(context, database)) {
                        catalog().createNamespace(context, database, new HashMap<>());
                    }
                    return true;
                });
            } catch (AlreadyExistsException raced) {
                // Made for another table meanwhile.
            }
        }

        @Override
        void create(TableMetadata first) {
            Consumer<TableMetadata> commit = Objects.requireNonNull(firstCommit, "the table was not prepared");
            change("create " + name, () -> commit.accept(first));
        }

        @Override
        void replace(TableMetadata base, TableMetadata next) {
            // The server compares only the branches that a commit moves.
            if (!next.properties().equals(base.properties()) && next.refs().equals(base.refs())) {
                throw new IllegalArgumentException("a change of properties alone could overwrite a newer one");
            }
            TableOperations loaded = remote;
            if (loaded == null) {
                throw new CommitFailedException("%s has not been read", name);
            }
            change("commit to " + name, () -> loaded.commit(base, next));
        }

        private void change(String what, Runnable call) {
            try {
                ask(what, () -> {
                    call.run();
                    return true;
                });
            } catch (NoSuchTableException e) {
                throw new CommitFailedException(e, "%s was dropped meanwhile", name);
            } catch (UncheckedIOException noAnswer) {
                throw new CommitStateUnknownException(noAnswer.getCause());
            }
        }
    }

    @Override
    public synchronized void close() {
        try {
            if (catalog != null) {
                catalog.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
