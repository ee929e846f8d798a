package dev.weir.sync;

import dev.weir.sync.hive.ClientOptions;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * @param uris {@code thrift://host:port}, tried in turn
 * @param grace the longest query that a rewrite must not disturb
 * @param properties client settings under Hive's names, for time-outs, TLS and Kerberos
 */
public record MetastoreSettings(List<URI> uris, Duration grace, Map<String, String> properties) {
    public MetastoreSettings {
        uris = List.copyOf(uris);
        properties = Map.copyOf(properties);
        var unused = ClientOptions.of(properties);
    }

    /** The properties hold passwords. */
    @Override
    public String toString() {
        return uris + ", grace " + grace;
    }
}
