package dev.weir.cli.config;

import dev.weir.ingest.feed.TableFeed;
import dev.weir.keyed.MergePace;
import dev.weir.table.definition.TableSettings;
import org.jspecify.annotations.Nullable;

/**
 * All that the config says of one table.
 *
 * @param feed null if Kafka does not feed it; that of a keyed table lands in its change table
 * @param pace null unless it is keyed
 */
public record ConfiguredTable(
        TableSettings settings,
        @Nullable TableFeed feed,
        @Nullable MergePace pace) {}
