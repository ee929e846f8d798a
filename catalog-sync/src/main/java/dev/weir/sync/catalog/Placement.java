package dev.weir.sync.catalog;

import dev.weir.table.ledger.Partition;

/**
 * What the catalog should say of a partition.
 *
 * @param complete whether its event time has passed on every Kafka partition
 * @param late whether its latest append came after that was announced
 */
public record Placement(Partition partition, String location, boolean complete, boolean late) {}
