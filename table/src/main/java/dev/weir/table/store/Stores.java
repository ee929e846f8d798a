package dev.weir.table.store;

import dev.weir.columnar.WeirException;
import java.util.Map;

/** Finds the store that holds a location. */
@FunctionalInterface
public interface Stores {
    Store at(String location);

    /** @param hadoop Hadoop properties, for stores that are not local */
    static Stores of(Map<String, String> hadoop) {
        LocalStore local = new LocalStore();
        return location -> {
            if (!isLocal(location)) {
                throw new WeirException(location + " is not on a supported store; use a local directory");
            }
            return local;
        };
    }

    static boolean isLocal(String location) {
        return normalize(location).startsWith("/");
    }

    /** One spelling per location: no trailing slash, and no scheme on a local path. */
    static String normalize(String location) {
        return location.replaceFirst("^file:/+", "/").replaceFirst("(?<=[^/:])/+$", "");
    }
}
