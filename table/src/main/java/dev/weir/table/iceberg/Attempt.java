package dev.weir.table.iceberg;

import dev.weir.base.WeirException;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.CommitUnknownException;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.relocated.com.google.common.util.concurrent.MoreExecutors;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One try at a commit. The library's updates are made on it in memory, and it then goes to the catalog whole, against
 * the metadata that Weir's checks saw. The library's own retries would not make those checks again.
 */
final class Attempt implements TableOperations {
    private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
    /** In the table's properties: about how many snapshots are kept, however young they are. */
    static final String MAX_SNAPSHOTS = "weir.max-snapshots";

    static final ExecutorService SAME_THREAD = MoreExecutors.newDirectExecutorService();

    final org.apache.iceberg.Table table;
    /** Files that no snapshot needs once this has committed. */
    final List<String> expired = Collections.synchronizedList(new ArrayList<>());

    private final FileIO io;
    private final String prefix;
    private final List<String> written = Collections.synchronizedList(new ArrayList<>());
    private TableMetadata metadata;
    private @Nullable String note;

    /** @param prefix starts the names of its manifests, so that they can be told for Weir's if they are left behind */
    Attempt(TableName name, TableMetadata base, FileIO io, String prefix) {
        this.metadata = base;
        this.io = io;
        this.prefix = prefix;
        this.table = new BaseTable(this, name.toString(), report -> {});
    }

    /** For the summary of its snapshot. */
    void note(CommitNote commit) throws IOException {
        note = commit.text();
    }

    /** Files with no field ids are read by the name mapping, which the library keeps up with the schema. */
    void define(TableDefinition definition) {
        if (!metadata.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
            set(Map.of(
                    TableProperties.DEFAULT_NAME_MAPPING,
                    NameMappingParser.toJson(MappingUtil.create(metadata.schema()))));
        }
        if (!IcebergSchemas.definition(metadata, definition).equals(definition)) {
            try {
                table.updateSchema()
                        .unionByNameWith(IcebergSchemas.schema(definition.columns(), metadata.schema()))
                        .commit();
            } catch (IllegalArgumentException e) {
                throw new WeirException(
                        "Iceberg cannot make that change (" + e.getMessage() + "); use CREATE TABLE ... AS SELECT", e);
            }
            order(definition.columns().names());
            TableDefinition made = IcebergSchemas.definition(metadata, definition);
            if (!made.partitionBy().equals(definition.partitionBy())
                    || !made.columns().names().equals(definition.columns().names())) {
                throw new WeirException(
                        "Weir changes only the columns of an Iceberg table; make this change with another engine, and Weir follows");
            }
        }
    }

    /** A column that comes back takes its old place. */
    private void order(List<String> columns) {
        List<String> present =
                IcebergSchemas.columns(metadata.schema().asStruct()).names();
        if (!present.equals(columns) && Set.copyOf(present).equals(Set.copyOf(columns))) {
            UpdateSchema update = table.updateSchema().caseSensitive(false);
            for (int i = columns.size() - 1; i >= 0; i--) {
                update.moveFirst(columns.get(i));
            }
            update.commit();
        }
    }

    /** @param to null to drop it */
    void rename(String column, @Nullable String to) {
        Types.NestedField field = metadata.schema().caseInsensitiveFindField(column);
        if (to == null
                && field != null
                && table.sortOrder().fields().stream().anyMatch(key -> key.sourceId() == field.fieldId())) {
            // Sorted files bring their order back.
            table.replaceSortOrder().commit();
        }
        UpdateSchema update = table.updateSchema().caseSensitive(false);
        try {
            (to == null ? update.deleteColumn(column) : update.renameColumn(column, to)).commit();
        } catch (IllegalArgumentException | ValidationException e) {
            throw new WeirException("Iceberg keeps column " + column + " as it is: " + e.getMessage(), e);
        }
    }

    /** A spec for files that these keys do not describe. The table's own stays. */
    PartitionSpec specWithout(List<PartitionKey> keys) {
        if (keys.isEmpty()) {
            return metadata.spec();
        }
        UpdatePartitionSpec update = table.updateSpec().addNonDefaultSpec();
        keys.forEach(key -> update.removeField(key.name()));
        update.commit();
        return metadata.specs().get(metadata.specs().size() - 1);
    }

    void append(List<org.apache.iceberg.DataFile> added) {
        change(null, added, List.of(), List.of(), List.of());
    }

    /**
     * Makes the attempt's one snapshot, which may be empty: every commit moves the main branch.
     *
     * @param spent delete files that the others leave with no purpose
     */
    void change(
            Rewrite.@Nullable Operation operation,
            List<org.apache.iceberg.DataFile> added,
            List<org.apache.iceberg.DataFile> retired,
            List<DeleteFile> deletes,
            List<DeleteFile> spent) {
        SnapshotUpdate<?> update;
        if (retired.isEmpty() && deletes.isEmpty()) {
            AppendFiles append = table.newAppend();
            added.forEach(append::appendFile);
            update = append;
        } else if (operation == Rewrite.Operation.COMPACT) {
            RewriteFiles rewrite = table.newRewrite()
                    .validateFromSnapshot(metadata.currentSnapshot().snapshotId());
            retired.forEach(rewrite::deleteFile);
            spent.forEach(rewrite::deleteFile);
            added.forEach(rewrite::addFile);
            update = rewrite;
        } else if (!deletes.isEmpty() || !spent.isEmpty()) {
            RowDelta delta = table.newRowDelta()
                    .validateFromSnapshot(metadata.currentSnapshot().snapshotId());
            retired.forEach(delta::removeRows);
            spent.forEach(delta::removeDeletes);
            added.forEach(delta::addRows);
            deletes.forEach(delta::addDeletes);
            update = delta;
        } else {
            OverwriteFiles overwrite = table.newOverwrite();
            retired.forEach(overwrite::deleteFile);
            added.forEach(overwrite::addFile);
            update = overwrite;
        }
        if (operation != null) {
            update.set(IcebergFiles.OPERATION, operation.name());
        }
        update.writeManifestsWith(SAME_THREAD, 1);
        finish(update);
    }

    /** Makes the attempt's one snapshot of an update. */
    void finish(SnapshotUpdate<?> update) {
        if (note != null) {
            update.set(CommitNote.PROPERTY, note);
        }
        update.scanManifestsWith(SAME_THREAD);
        update.commit();
    }

    /** By the table's own policy, and many at a time, since finding their files costs a read of manifests. */
    void expire(long nowMillis, boolean idle) {
        int count = metadata.snapshots().size();
        int most = metadata.propertyAsInt(MAX_SNAPSHOTS, Integer.MAX_VALUE / 2);
        boolean tooMany = count > most + most / 2;
        if ((tooMany || idle) && metadata.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
            ExpireSnapshots expiry = table.expireSnapshots()
                    .planWith(SAME_THREAD)
                    .executeDeleteWith(SAME_THREAD)
                    .deleteWith(expired::add);
            (tooMany
                            ? expiry.expireOlderThan(Long.MAX_VALUE).retainLast(most)
                            : expiry.expireOlderThan(oldestKept(metadata, nowMillis)))
                    .commit();
        }
    }

    /** A table that states no age keeps its snapshots for its owner. */
    static long oldestKept(TableMetadata metadata, long nowMillis) {
        return nowMillis - metadata.propertyAsLong(TableProperties.MAX_SNAPSHOT_AGE_MS, nowMillis);
    }

    void set(Map<String, String> properties) {
        metadata = TableMetadata.buildFrom(metadata).setProperties(properties).build();
    }

    /**
     * Returns false if another commit came first.
     *
     * @param base null to create the table
     */
    boolean commitTo(TableOperations catalog, @Nullable TableMetadata base) throws CommitUnknownException {
        try {
            catalog.commit(base, metadata);
            return true;
        } catch (CommitFailedException | AlreadyExistsException e) {
            discard();
            return false;
        } catch (CommitStateUnknownException | UncheckedIOException e) {
            throw new CommitUnknownException("the commit to " + table.name(), new IOException(e.getCause()));
        }
    }

    private void discard() {
        try {
            written.forEach(io::deleteFile);
        } catch (UncheckedIOException e) {
            LOG.debug("left manifests for the sweep", e);
        }
    }

    @Override
    public TableMetadata current() {
        return metadata;
    }

    @Override
    public TableMetadata refresh() {
        return metadata;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        metadata = next;
    }

    @Override
    public FileIO io() {
        return io;
    }

    @Override
    public String metadataFileLocation(String name) {
        String location = metadata.property(TableProperties.WRITE_METADATA_LOCATION, metadata.location() + "/metadata")
                + "/" + prefix + name;
        written.add(location);
        return location;
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(metadata.location(), metadata.properties());
    }
}
