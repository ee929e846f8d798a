package dev.weir.cli.config;

import org.jspecify.annotations.Nullable;

/**
 * @param fallback the default as a user would write it, or null
 * @param section what is nested under it, or null
 */
record Setting<T>(
        String key,
        Kind<T> kind,
        @Nullable String fallback,
        String help,
        @Nullable Section section) {}
