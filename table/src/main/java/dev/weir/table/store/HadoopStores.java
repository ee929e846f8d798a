package dev.weir.table.store;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Scratch;
import dev.weir.base.WeirException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.ssl.DelegatingSSLSocketFactory;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** One store for each bucket, cluster or container, and for each directory that has keys of its own. */
final class HadoopStores implements Stores {
    private static final Pattern ROOT = Pattern.compile("(s3a|hdfs|abfss?|gs)://[^/]*");

    /** Open for the life of the process; the next one clears it away. */
    private static final Scratch UPLOADS = new Scratch(Path.of(System.getProperty("java.io.tmpdir")));

    private final Configuration conf;
    private final Map<String, Store> stores = new ConcurrentHashMap<>();
    private final Map<String, Grant> grants = new ConcurrentHashMap<>();

    private record Grant(Map<String, String> options, AwsCredentialsProvider keys) {}

    HadoopStores(Map<String, String> properties) {
        try {
            conf = HadoopSettings.load(properties, UPLOADS.newDirectory());
        } catch (IOException e) {
            throw new WeirException("cannot make a temporary directory (" + e + "); check java.io.tmpdir", e);
        }
        HadoopSettings.logIn(conf);
    }

    @Override
    public Store at(String location) {
        Matcher root = ROOT.matcher(location);
        if (!root.lookingAt()) {
            throw new WeirException(location
                    + " is not on a supported store; use a local directory, s3a://, hdfs://, abfss:// or gs://");
        }
        if (root.group().matches("s3a://.*[:@].*")) {
            throw new WeirException("an s3a location names only a bucket; put keys and endpoint under `hadoop`");
        }
        for (int end = location.lastIndexOf('/');
                !grants.isEmpty() && end >= root.end();
                end = location.lastIndexOf('/', end - 1)) {
            String directory = location.substring(0, end);
            Grant grant = grants.get(directory);
            if (grant != null) {
                AwsCredentialsProvider latest =
                        () -> requireNonNull(grants.get(directory)).keys.resolveCredentials();
                return stores.computeIfAbsent(
                        directory + "/",
                        first -> connect(
                                root.group(),
                                GrantedKeys.use(
                                        latest, root.group().substring("s3a://".length()), grant.options, conf)));
            }
        }
        return stores.computeIfAbsent(root.group(), first -> connect(first, conf));
    }

    @Override
    public void grant(String directory, Map<String, String> options, AwsCredentialsProvider keys) {
        grants.put(directory, new Grant(options, keys));
    }

    private Store connect(String root, Configuration settings) {
        if (root.startsWith("gs")) {
            requireGcsConnector(root);
        }
        try {
            if (root.startsWith("abfs:") && !settings.getBoolean("fs.azure.always.use.https", true)) {
                // Hadoop's client needs this even without TLS, and then does not make it.
                DelegatingSSLSocketFactory.initializeDefaultFactory(
                        DelegatingSSLSocketFactory.SSLChannelMode.Default_JSSE);
            }
            FileSystem fs = FileSystem.newInstance(URI.create(root + "/"), settings);
            if (root.startsWith("s3a")) {
                return S3Store.over(fs);
            }
            // Access lists come with a hierarchical namespace, and so does an atomic rename.
            if (root.startsWith("abfs")
                    && !fs.hasPathCapability(new org.apache.hadoop.fs.Path("/"), CommonPathCapabilities.FS_ACLS)) {
                throw new WeirException(
                        root
                                + " has no hierarchical namespace, and commits need its atomic rename; use an ADLS Gen2 account");
            }
            return root.startsWith("gs") ? new GcsStore(fs) : new RenamingStore(fs);
        } catch (IOException | IllegalArgumentException e) {
            throw new WeirException(
                    "cannot open " + root + " (" + e.getMessage()
                            + "); check the location and the properties under `hadoop`",
                    e);
        }
    }

    private void requireGcsConnector(String root) {
        String connector = conf.getTrimmed("fs.gs.impl", "");
        if (conf.getClassByNameOrNull(connector) == null) {
            throw new WeirException(root + " needs a connector for Google Cloud Storage, and " + connector
                    + " is not on the class path; put the jar of org.apache.hadoop:hadoop-gcp in WEIR_CLASSPATH, or name"
                    + " another connector as fs.gs.impl under `hadoop`");
        }
    }
}
