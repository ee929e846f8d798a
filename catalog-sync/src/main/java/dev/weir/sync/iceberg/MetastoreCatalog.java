package dev.weir.sync.iceberg;

import dev.weir.base.WeirException;
import dev.weir.sync.catalog.CatalogUnreachableException;
import dev.weir.sync.hive.HiveCatalog;
import dev.weir.sync.hive.Metastore;
import dev.weir.table.definition.TableName;
import dev.weir.table.iceberg.IcebergCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg tables in a Hive Metastore or in Glue. A commit writes a metadata file, and swaps the entry's pointer to it.
 *
 * @param databaseLocation the URI for a database that has to be created
 */
public record MetastoreCatalog(Metastore metastore, UnaryOperator<String> databaseLocation) implements IcebergCatalog {
    @Override
    public TableOperations operations(TableName name, FileIO io) {
        return new Operations(name, io);
    }

    @Override
    public void drop(TableName name, TableMetadata last, boolean purge) throws IOException {
        if (last.metadataFileLocation().equals(IcebergEntries.metadataOf(metastore.find(name)))) {
            metastore.drop(name);
        }
    }

    private interface Swap {
        /** Returns false if another commit came first. */
        boolean to(String metadata) throws IOException;
    }

    private final class Operations extends CatalogOperations {
        private final TableName name;

        Operations(TableName name, FileIO io) {
            super(io);
            this.name = name;
        }

        @Override
        @Nullable
        TableMetadata load(@Nullable TableMetadata known) {
            String metadata = IcebergEntries.metadataOf(find());
            if (metadata == null) {
                return null;
            }
            return known != null && metadata.equals(known.metadataFileLocation())
                    ? known
                    : TableMetadataParser.read(io(), metadata);
        }

        @Override
        void create(TableMetadata first) {
            Table listed = find();
            if (IcebergEntries.metadataOf(listed) != null) {
                throw lost();
            }
            if (listed != null && !isConverted(listed, first)) {
                throw new WeirException("the metastore has another table named " + name + "; rename one of them");
            }
            commit(null, first, metadata -> {
                Table entry = IcebergEntries.create(name, first, metadata);
                return listed == null
                        ? metastore.createIfAbsent(entry, databaseLocation.apply(name.database()))
                        : metastore.swap(name, locks(first), current -> isConverted(current, first) ? entry : null);
            });
        }

        /** Whether the entry is that of the Hive table from which this one is being made. */
        private boolean isConverted(Table entry, TableMetadata first) {
            return HiveCatalog.isOwnedBy(entry, first.property("weir.id", ""));
        }

        @Override
        void replace(TableMetadata base, TableMetadata next) {
            commit(
                    base,
                    next,
                    metadata -> metastore.swap(
                            name,
                            locks(base),
                            current -> base.metadataFileLocation().equals(IcebergEntries.metadataOf(current))
                                    ? IcebergEntries.update(current, base, next, metadata)
                                    : null));
            CatalogUtil.deleteRemovedMetadataFiles(io(), base, next);
        }

        private boolean locks(TableMetadata table) {
            return table.propertyAsBoolean(TableProperties.HIVE_LOCK_ENABLED, true);
        }

        private void commit(@Nullable TableMetadata base, TableMetadata next, Swap swap) {
            String metadata = write(base, next);
            RuntimeException failure;
            try {
                if (swap.to(metadata)) {
                    return;
                }
                failure = lost();
            } catch (CatalogUnreachableException e) {
                failure = new UncheckedIOException(e);
            } catch (IOException e) {
                throw new CommitStateUnknownException(e);
            } catch (WeirException refusal) {
                requireStillAt(base, refusal);
                failure = refusal;
            }
            try {
                io().deleteFile(metadata);
            } catch (UncheckedIOException also) {
                failure.addSuppressed(also);
            }
            throw failure;
        }

        /** A server also answers with an error when one of its listeners fails after the change. */
        private void requireStillAt(@Nullable TableMetadata base, WeirException refusal) {
            try {
                if (Objects.equals(
                        IcebergEntries.metadataOf(find()), base == null ? null : base.metadataFileLocation())) {
                    return;
                }
            } catch (UncheckedIOException | WeirException also) {
                refusal.addSuppressed(also);
            }
            throw new CommitStateUnknownException(refusal);
        }

        private CommitFailedException lost() {
            return new CommitFailedException("another commit to %s came first", name);
        }

        private @Nullable Table find() {
            try {
                return metastore.find(name);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
