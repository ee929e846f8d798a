package dev.weir.table.iceberg;

import dev.weir.table.definition.TableDefinition;

/**
 * An Iceberg table that Weir can take over.
 *
 * @param placedByCatalog see {@link IcebergCatalog#placesTables}
 */
public record Unattached(String location, TableDefinition definition, boolean placedByCatalog) {}
