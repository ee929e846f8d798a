package dev.weir.table.store;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** Keys that a catalog hands out. Hadoop makes its providers from a class's name, so this one looks up whose they are. */
public final class GrantedKeys implements AwsCredentialsProvider {
    private static final String ID = "weir.granted.keys";
    private static final Map<String, AwsCredentialsProvider> GRANTED = new ConcurrentHashMap<>();

    private final AwsCredentialsProvider keys;

    public GrantedKeys(URI bucket, Configuration conf) {
        this.keys = requireNonNull(GRANTED.get(conf.get(ID)), bucket.toString());
    }

    /** The same settings, but with these keys alone. */
    static Configuration use(
            AwsCredentialsProvider keys, String bucket, Map<String, String> options, Configuration settings) {
        String id = UUID.randomUUID().toString();
        GRANTED.put(id, keys);
        Configuration conf = new Configuration(settings);
        conf.set(ID, id);
        String prefix = "fs.s3a.bucket." + bucket + ".";
        conf.set(prefix + "aws.credentials.provider", GrantedKeys.class.getName());
        options.forEach((option, value) -> conf.set(prefix + option, value));
        return conf;
    }

    @Override
    public AwsCredentials resolveCredentials() {
        return keys.resolveCredentials();
    }
}
