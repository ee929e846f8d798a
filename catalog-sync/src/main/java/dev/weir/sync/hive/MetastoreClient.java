package dev.weir.sync.hive;

import dev.weir.base.WeirException;
import dev.weir.sync.catalog.CatalogUnreachableException;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;

/** Calls whichever of the servers answers. A read is repeated on a new connection; a write never is. */
final class MetastoreClient implements Closeable {
    interface Call<T> {
        T on(ThriftHiveMetastore.Client client) throws TException;
    }

    interface Command {
        void on(ThriftHiveMetastore.Client client) throws TException;
    }

    private final List<URI> uris;
    private final ClientOptions options;
    private volatile @Nullable Connection connection;
    private int preferred;
    private @Nullable Boolean version2;

    MetastoreClient(List<URI> uris, ClientOptions options) {
        this.uris = uris;
        this.options = options;
    }

    ClientOptions options() {
        return options;
    }

    /** @param what completes "the metastore refused to" */
    synchronized <T> T read(String what, Call<T> call) throws CatalogUnreachableException {
        for (int attempt = 0; ; attempt++) {
            Connection open = connect();
            try {
                return call.on(open.client());
            } catch (TTransportException | TProtocolException e) {
                disconnect();
                if (attempt == uris.size()) {
                    throw new CatalogUnreachableException(
                            "the metastore at " + open.uri() + " did not answer when asked to " + what + ": "
                                    + describe(e),
                            e);
                }
            } catch (TException e) {
                throw refused(what, e);
            }
        }
    }

    /** Null if there is no such object. */
    <T> @Nullable T find(String what, Call<T> call) throws CatalogUnreachableException {
        return read(what, client -> {
                    try {
                        return Optional.of(call.on(client));
                    } catch (NoSuchObjectException absent) {
                        return Optional.<T>empty();
                    }
                })
                .orElse(null);
    }

    synchronized void write(String what, Command command) throws IOException {
        Connection open = connect();
        try {
            command.on(open.client());
        } catch (TTransportException | TProtocolException e) {
            disconnect();
            throw new IOException(
                    "the metastore at " + open.uri() + " did not answer when asked to " + what + ": " + describe(e), e);
        } catch (TException e) {
            throw refused(what, e);
        }
    }

    /** Returns false if the name is taken. */
    boolean create(String what, Command command) throws IOException {
        try {
            write("create " + what, command);
            return true;
        } catch (WeirException e) {
            if (e.getCause() instanceof AlreadyExistsException) {
                return false;
            }
            throw e;
        }
    }

    /** Version 2 reports itself as 3.0, but has no catalogs. */
    synchronized boolean isVersion2() throws CatalogUnreachableException {
        if (version2 == null) {
            version2 = read("list catalogs", client -> {
                try {
                    client.get_catalogs();
                    return false;
                } catch (TApplicationException e) {
                    return e.getType() == TApplicationException.UNKNOWN_METHOD;
                }
            });
        }
        return version2;
    }

    synchronized URI server() throws CatalogUnreachableException {
        return connect().uri();
    }

    /** The server answered, and did not do it. */
    private WeirException refused(String what, TException e) {
        if (e instanceof TApplicationException) {
            // The server may have left part of the request unread.
            close();
        }
        return new WeirException("the metastore refused to " + what + ": " + describe(e), e);
    }

    private Connection connect() throws CatalogUnreachableException {
        Connection open = connection;
        if (open != null) {
            return open;
        }
        StringJoiner failures = new StringJoiner("; ");
        Exception last = null;
        for (int i = 0; i < uris.size(); i++) {
            URI uri = uris.get(preferred);
            try {
                open = Connection.open(uri, options);
                connection = open;
                return open;
            } catch (IOException | TException e) {
                failures.add(uri + " (" + describe(e) + ")");
                last = e;
                preferred = (preferred + 1) % uris.size();
            }
        }
        throw new CatalogUnreachableException(
                "cannot reach the metastore at " + failures
                        + "; check metastore.uri, that the server is up, and whether it needs TLS or Kerberos",
                last);
    }

    private void disconnect() {
        close();
        preferred = (preferred + 1) % uris.size();
        version2 = null;
    }

    private static String describe(Exception e) {
        String message = Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
        return (e instanceof UnknownHostException ? "unknown host " : "")
                + message.lines().findFirst().orElse("");
    }

    /** Also ends a call that another thread is waiting on. */
    @Override
    public void close() {
        Connection open = connection;
        connection = null;
        if (open != null) {
            open.close();
        }
    }
}
