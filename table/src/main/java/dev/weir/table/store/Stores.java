package dev.weir.table.store;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** Finds the store that holds a location. */
@FunctionalInterface
public interface Stores {
    Store at(String location);

    /**
     * From now on, what lies under this directory on S3 is reached with these keys.
     *
     * @param options S3A's, without {@code fs.s3a.}; those of a directory's first grant stay
     */
    default void grant(String directory, Map<String, String> options, AwsCredentialsProvider keys) {
        throw new UnsupportedOperationException();
    }

    /** @param hadoop Hadoop properties, for stores that are not local */
    static Stores of(Map<String, String> hadoop) {
        LocalStore local = new LocalStore();
        return new Stores() {
            /** Made on demand, since Hadoop takes a second to load. */
            private @Nullable Stores remote;

            @Override
            public Store at(String location) {
                return isLocal(location) ? local : remote().at(normalize(location));
            }

            @Override
            public void grant(String directory, Map<String, String> options, AwsCredentialsProvider keys) {
                remote().grant(normalize(directory), options, keys);
            }

            private synchronized Stores remote() {
                if (remote == null) {
                    remote = new HadoopStores(hadoop);
                }
                return remote;
            }
        };
    }

    static boolean isLocal(String location) {
        return normalize(location).startsWith("/");
    }

    /** A location as a user types it, in which a local path may be relative. */
    static String absolute(String location) {
        return normalize(
                location.matches("\\w+:/.*")
                        ? location
                        : Path.of(location).toAbsolutePath().normalize().toString());
    }

    /** One spelling per location: no trailing slash, no scheme on a local path, and Hadoop's scheme for S3. */
    static String normalize(String location) {
        // It is asked about every file of a table, and most paths are plain.
        if (location.startsWith("/") && !location.endsWith("/")) {
            return location;
        }
        return location.replaceFirst("^file:/+", "/")
                .replaceFirst("^s3n?://", "s3a://")
                .replaceFirst("(?<=[^/:])/+$", "");
    }
}
