package dev.weir.sync.catalog;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The request was never sent, or changes nothing. After any other {@link IOException} a change may yet land. */
public final class CatalogUnreachableException extends IOException {
    public CatalogUnreachableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
