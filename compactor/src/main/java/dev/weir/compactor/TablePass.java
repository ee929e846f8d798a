package dev.weir.compactor;

import dev.weir.base.Parallel;
import dev.weir.base.Progress;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.SpliceLanes;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.change.SortOrder;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.partition.PartitionTime;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One pass over one table. Each partition is its own commit, so one that fails or loses a race costs the others nothing. */
final class TablePass {
    private static final int FOOTER_READERS = 8;

    private final WriteContext context;
    private final TableView view;
    private final TableName name;
    private final TableSettings settings;
    private final WriteOptions write;
    private final CompactOptions options;
    private final CompactionPolicy policy;
    private final Set<Integer> unpackable;
    private final Consumer<Outcome> outcomes;

    /**
     * @param whole whether the inputs are all of the partition's files of their kind
     * @param onlyPacks whether fewer files are all that it can gain
     */
    private record Job(Partition partition, List<DataFile> inputs, boolean instants, boolean whole, boolean onlyPacks) {
        long bytes() {
            return DataFile.bytes(inputs);
        }
    }

    /** @param unpackable the hashes of inputs that came to no fewer files, as very long rows do */
    TablePass(
            WriteContext context,
            TableView view,
            CompactOptions options,
            Set<Integer> unpackable,
            Consumer<Outcome> outcomes) {
        this.unpackable = unpackable;
        this.context = context;
        this.view = view;
        this.name = view.table().name();
        this.settings = context.settings(name);
        this.options = options;
        this.write = settings.write(view.definition());
        this.policy = new CompactionPolicy(write.fileBytes(), SortOrder.of(settings, view.definition()));
        this.outcomes = outcomes;
    }

    void run() throws IOException {
        Instant now = view.table().environment().clock().instant();
        Predicate<Partition> isExpired = expiry(now);
        List<Partition> expired = new ArrayList<>();
        List<Job> jobs = new ArrayList<>();
        for (Partition partition : view.snapshot().partitions()) {
            if (!options.shard().owns(name, partition.path())) {
                continue;
            }
            if (partition.files().values().stream()
                    .anyMatch(file -> view.index().unplaced(file) != null)) {
                continue;
            }
            List<DataFile> inputs =
                    policy.inputs(List.copyOf(partition.files().values()), view.index(), options.includeBusy());
            boolean due = options.includeBusy() || policy.isDue(view.definition(), partition, now);
            if (isExpired.test(partition)) {
                expired.add(partition);
            } else if (!inputs.isEmpty() && due) {
                jobs.addAll(jobsFor(partition));
            } else if (!inputs.isEmpty()) {
                outcomes.accept(Outcome.unchanged(name, partition, Outcome.Action.BUSY, null));
            }
        }
        if (!expired.isEmpty() || !jobs.isEmpty()) {
            view.table().requirePlain();
        }
        expire(expired);
        jobs.sort(Comparator.comparingLong(Job::bytes).reversed());
        long totalBytes = jobs.stream().mapToLong(Job::bytes).sum();
        int threads = context.threads();
        long sortBytes = context.budget().bytes() / Math.max(1, Math.min(threads, jobs.size()));
        try (Progress progress = new Progress("compacting " + name, totalBytes, Text::bytes)) {
            Parallel.forEach(jobs, threads, job -> {
                int lanes = SpliceLanes.threadsFor(job.bytes(), totalBytes, threads);
                if (context.isDryRun()) {
                    outcomes.accept(done(job, policy.filesFor(job.bytes()), job.bytes()));
                } else {
                    compact(job, lanes, sortBytes, progress);
                }
            });
        }
    }

    /** Rewrites each of these files, of a table that takes deletes, by its partition. */
    void rewrite(List<DataFile> files) throws IOException {
        Map<String, List<DataFile>> byPartition = files.stream().collect(Collectors.groupingBy(DataFile::partition));
        try (Progress progress = new Progress("rewriting " + name, DataFile.bytes(files), Text::bytes)) {
            for (Map.Entry<String, List<DataFile>> inputs : byPartition.entrySet()) {
                Partition partition = view.snapshot().partition(inputs.getKey());
                Job job = new Job(
                        partition,
                        inputs.getValue(),
                        false,
                        inputs.getValue().size() == partition.files().size(),
                        false);
                compact(job, context.threads(), context.budget().bytes(), progress);
            }
        }
    }

    /** Files whose timestamps Hive shifts into its zone are never joined with those that it shows as they are. */
    private List<Job> jobsFor(Partition partition) throws IOException {
        List<DataFile> all = List.copyOf(partition.files().values());
        Set<DataFile> instants = ConcurrentHashMap.newKeySet();
        if (view.index().fieldIds() == null
                && view.definition().dataColumns().toString().contains(Primitive.TIMESTAMP.toString())) {
            // What Weir appends is never shifted.
            List<DataFile> doubtful = all.stream()
                    .filter(file -> file.foreign() != null || file.generation() != null)
                    .toList();
            Parallel.forEach(doubtful, FOOTER_READERS, file -> {
                try (ParquetFile footer = view.openFooter(file)) {
                    if (footer.holdsInstants()) {
                        instants.add(file);
                    }
                } catch (WeirException | FileNotFoundException | NoSuchFileException e) {
                    // If the file is an input, its rewrite fails and says why.
                }
            });
        }
        List<Job> jobs = new ArrayList<>();
        all.stream().collect(Collectors.partitioningBy(instants::contains)).forEach((shifted, files) -> {
            List<DataFile> inputs = policy.inputs(files, view.index(), options.includeBusy());
            boolean whole = inputs.size() == files.size();
            boolean onlyPacks = policy.onlyPacks(inputs, view.index(), whole);
            if (!inputs.isEmpty() && !(onlyPacks && unpackable.contains(inputs.hashCode()))) {
                jobs.add(new Job(partition, inputs, shifted, whole, onlyPacks));
            }
        });
        return jobs;
    }

    private Predicate<Partition> expiry(Instant now) {
        Duration retention = settings.retention();
        if (retention == null) {
            return partition -> false;
        }
        if (PartitionTime.eventTimeKey(view.definition()) == null) {
            throw new WeirException(
                    name
                            + " has retention but no partition by time; remove retention, or partition by day(column) or a date column");
        }
        PartitionTime time = new PartitionTime(view.definition());
        return partition -> {
            Instant end = time.endOf(partition.path());
            return end != null && !end.isAfter(now.minus(retention));
        };
    }

    private void expire(List<Partition> partitions) throws IOException {
        if (!context.isDryRun() && !partitions.isEmpty()) {
            try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.RETENTION)) {
                rewrite.asEdit(Edit.RETENTION);
                partitions.forEach(partition -> rewrite.drop(partition.path()));
                rewrite.commit();
            } catch (CommitRefusedException e) {
                partitions.forEach(partition ->
                        outcomes.accept(Outcome.unchanged(name, partition, Outcome.Action.SUPERSEDED, e.getMessage())));
                return;
            }
        }
        partitions.forEach(partition -> outcomes.accept(new Outcome(
                name,
                partition.path(),
                Outcome.Action.EXPIRED,
                partition.files().size(),
                partition.bytes(),
                0,
                0,
                0,
                null)));
    }

    private void compact(Job job, int lanes, long sortBytes, Progress progress) throws IOException {
        Partition partition = job.partition();
        try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.COMPACT)) {
            Packer packer = new Packer(rewrite, job.inputs(), write.forInstants(job.instants()), context, progress);
            FileSeries.Sink sink =
                    rewrite.sink(partition.path(), job.whole() ? policy.order().label() : null);
            if (policy.order().isEmpty()) {
                packer.splice(lanes, sink);
            } else {
                packer.sort(policy.order(), sortBytes, lanes, sink);
            }
            if (job.onlyPacks() && rewrite.added().size() >= job.inputs().size()) {
                unpackable.add(job.inputs().hashCode());
                return;
            }
            packer.commit();
            outcomes.accept(done(job, rewrite.added().size(), DataFile.bytes(rewrite.added())));
        } catch (CommitRefusedException e) {
            outcomes.accept(Outcome.unchanged(name, partition, Outcome.Action.SUPERSEDED, e.getMessage()));
        } catch (WeirException | FileNotFoundException e) {
            outcomes.accept(Outcome.unchanged(name, partition, Outcome.Action.FAILED, e.getMessage()));
        }
    }

    private Outcome done(Job job, int newFiles, long newBytes) {
        Partition partition = job.partition();
        int files = partition.files().size();
        long keptBytes = partition.bytes() - job.bytes();
        return new Outcome(
                name,
                partition.path(),
                policy.order().isEmpty() ? Outcome.Action.COMPACTED : Outcome.Action.SORTED,
                files,
                partition.bytes(),
                files - job.inputs().size() + newFiles,
                keptBytes + newBytes,
                keptBytes,
                null);
    }
}
