package dev.weir.sync.iceberg;

import dev.weir.table.store.Stores;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.apache.iceberg.util.PropertyUtil;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** What a REST catalog sent with a table on how to reach its files. The library hands that only to a {@code FileIO}. */
@SuppressWarnings("serial")
final class VendedKeys extends InMemoryFileIO implements SupportsStorageCredentials {
    private static final Duration RENEW_BEFORE = Duration.ofMinutes(5);
    private static final Map<String, String> S3A_OPTIONS = Map.of(
            "s3.endpoint", "endpoint", "s3.path-style-access", "path.style.access", "client.region", "endpoint.region");

    private final Map<String, String> config;
    private List<StorageCredential> credentials = List.of();

    VendedKeys(Map<String, String> config) {
        this.config = config;
    }

    @Override
    public void setCredentials(List<StorageCredential> sent) {
        credentials = sent;
    }

    @Override
    public List<StorageCredential> credentials() {
        return credentials;
    }

    /**
     * Has the stores use them for the table, if there are any.
     *
     * @param reload asks the catalog for the table again
     */
    static void grant(TableOperations table, String location, Stores stores, Supplier<TableOperations> reload) {
        Map<String, String> first = ((VendedKeys) table.io()).at(location);
        if (!first.containsKey("s3.access-key-id")
                || !Stores.normalize(location).startsWith("s3a:")) {
            return;
        }
        Map<String, String> options = new HashMap<>();
        S3A_OPTIONS.forEach((theirs, ours) -> options.compute(ours, (same, none) -> first.get(theirs)));
        AtomicReference<Map<String, String>> latest = new AtomicReference<>(first);
        stores.grant(
                location,
                options,
                () -> keysIn(latest.updateAndGet(
                        held -> expiresSoon(held) ? ((VendedKeys) reload.get().io()).at(location) : held)));
    }

    /** The longest prefix wins. */
    private Map<String, String> at(String location) {
        Map<String, String> merged = new HashMap<>(config);
        credentials.stream()
                .filter(each -> (Stores.normalize(location) + "/").startsWith(Stores.normalize(each.prefix())))
                .max(Comparator.comparingInt(each -> each.prefix().length()))
                .ifPresent(each -> merged.putAll(each.config()));
        return merged;
    }

    private static boolean expiresSoon(Map<String, String> keys) {
        return PropertyUtil.propertyAsLong(keys, "s3.session-token-expires-at-ms", Long.MAX_VALUE)
                < System.currentTimeMillis() + RENEW_BEFORE.toMillis();
    }

    private static AwsCredentials keysIn(Map<String, String> keys) {
        String id = keys.get("s3.access-key-id");
        String secret = keys.get("s3.secret-access-key");
        String token = keys.get("s3.session-token");
        return token == null ? AwsBasicCredentials.create(id, secret) : AwsSessionCredentials.create(id, secret, token);
    }
}
