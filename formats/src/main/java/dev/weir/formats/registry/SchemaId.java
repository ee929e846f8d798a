package dev.weir.formats.registry;

import dev.weir.formats.registry.RegistrySettings.IdKind;

/** @param kind {@code AUTO} where the record does not say which numbering it uses */
record SchemaId(IdKind kind, long number) {
    @Override
    public String toString() {
        return switch (kind) {
            case AUTO -> "schema id " + number;
            case GLOBAL -> "globalId " + number;
            case CONTENT -> "contentId " + number;
        };
    }
}
