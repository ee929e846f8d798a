package dev.weir.ingest.intake;

import dev.weir.formats.BadRecordException;
import dev.weir.ingest.landing.Committable;
import dev.weir.ingest.landing.DeadLetter;
import dev.weir.table.Table;
import dev.weir.table.ledger.DataFile;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table's figures, for Prometheus and for the report at the end. */
public final class IngestMetrics {
    private static final Logger LOG = LoggerFactory.getLogger(IngestMetrics.class);
    private static final double[] FILE_SIZES = {1 << 16, 1 << 20, 1 << 22, 1 << 24, 1 << 26, 1 << 27, 1 << 28, 1 << 29};
    private static final long LOG_INTERVAL_MILLIS = 60_000;
    private static final long STALL_INTERVAL_MILLIS = 2000;
    private static final long FLOWING = Long.MAX_VALUE;

    public final AtomicLong unreadRecords = new AtomicLong();
    /** The Kafka timestamp of the last record read from the partition that is furthest behind. */
    public final AtomicLong readUpToMillis = new AtomicLong(Long.MAX_VALUE);

    public final AtomicLong paused;
    public final AtomicLong refusals;

    private final MeterRegistry meters;
    private final Tags tags;
    private final Map<String, AtomicLong> byName = new ConcurrentHashMap<>();
    private final AtomicLong rows;
    private final AtomicLong bytes;
    private final AtomicLong tombstones;
    private final AtomicLong filtered;
    private final AtomicLong files = new AtomicLong();
    private final AtomicLong deadLetters = new AtomicLong();
    private final Timer commits;
    private volatile Table table;
    private volatile @Nullable Intake intake;
    private volatile @Nullable String failure;
    /** The lag while no records flow, or NaN if it is unknown. */
    private volatile double stalledRecords = Double.NaN;
    /** Since when no records flow, or {@link #FLOWING}. */
    private volatile long stalledMillis;

    private long stallMeasuredMillis;
    private long loggedMillis;

    public IngestMetrics(Table table, Duration maxAge, MeterRegistry meters) {
        this.table = table;
        this.meters = meters;
        this.stalledMillis = table.nowMillis();
        this.tags = Tags.of("table", table.name().toString());
        rows = counter("weir.ingest.rows", "Rows committed");
        bytes = counter("weir.ingest.bytes", "Bytes of files committed");
        tombstones = counter("weir.ingest.tombstones", "Records with no value");
        filtered = counter("weir.ingest.filtered", "Records for which the table's where is not true");
        refusals = counter("weir.commit.refusals", "Commits refused, whose records were read again");
        paused = gauge("weir.ingest.paused", "1 while reading waits for the store, Kafka or the registry");
        counter(
                "weir.commit.conflicts",
                "Commits that lost their number to another writer and took the next",
                () -> this.table.lostRaces());
        gauge(
                "weir.ingest.lag.records",
                "Records of this worker's Kafka partitions that are not yet published; NaN if unknown",
                this::lagRecords);
        gauge("weir.ingest.lag.seconds", "Age of the last record read, while more are waiting", this::lagSeconds);
        gauge(
                "weir.ingest.oldest.unpublished.seconds",
                "Time since the oldest unpublished row was read",
                () -> secondsSince(intake == null ? Long.MAX_VALUE : intake.oldestUnpublishedMillis()));
        gauge("weir.ingest.max.age.seconds", "The table's max_age", maxAge::toSeconds);
        gauge("weir.table.stopped", "1 once the table has stopped", () -> failure == null ? 0 : 1);
        gauge(
                "weir.dead.letters.waiting",
                "Dead letters not yet replayed",
                () -> this.table.lastSeen().deadLetterCount());
        for (BadRecordException.Kind kind : BadRecordException.Kind.values()) {
            deadLetterCounter(kind.name().toLowerCase(Locale.ROOT));
        }
        commits = Timer.builder("weir.commit")
                .description("Time to commit")
                .tags(tags)
                .serviceLevelObjectives(LongStream.of(10, 50, 250, 1000, 5000, 30_000)
                        .mapToObj(Duration::ofMillis)
                        .toArray(Duration[]::new))
                .register(meters);
    }

    /** @param reader the intake that reads the worker's Kafka partitions */
    public void follow(Table found, Intake reader) {
        table = found;
        intake = reader;
    }

    void flowing() {
        stalledMillis = FLOWING;
    }

    boolean isStallDue() {
        return table.nowMillis() - stallMeasuredMillis >= STALL_INTERVAL_MILLIS;
    }

    /** @param records the lag, or NaN if it is unknown */
    public void stalled(double records) {
        stallMeasuredMillis = table.nowMillis();
        stalledRecords = records;
        stalledMillis = Math.min(stalledMillis, stallMeasuredMillis);
    }

    private double lagRecords() {
        Intake reader = intake;
        if (failure != null || reader == null) {
            return Double.NaN;
        }
        return stalledMillis == FLOWING ? (double) (unreadRecords.get() + reader.unpublishedRows()) : stalledRecords;
    }

    private double lagSeconds() {
        double records = lagRecords();
        return records > 0 ? secondsSince(Math.min(readUpToMillis.get(), stalledMillis)) : records;
    }

    void committed(Committable ready, List<DataFile> staged, long nanos) {
        commits.record(Duration.ofNanos(nanos));
        rows.addAndGet(ready.rows());
        files.addAndGet(staged.size());
        deadLetters.addAndGet(ready.deadLetters().size());
        tombstones.addAndGet(ready.tombstones());
        filtered.addAndGet(ready.filtered());
        for (int i = 0; i < staged.size(); i++) {
            bytes.addAndGet(staged.get(i).bytes());
            DistributionSummary.builder("weir.ingest.file.size")
                    .description("Files committed, by why they closed")
                    .baseUnit("bytes")
                    .tags(tags)
                    .tag("reason", ready.files().get(i).reason().name().toLowerCase(Locale.ROOT))
                    .serviceLevelObjectives(FILE_SIZES)
                    .register(meters)
                    .record((double) staged.get(i).bytes());
        }
    }

    /** In the files committed, or 0 before the first. */
    public double bytesPerRow() {
        return (double) bytes.get() / Math.max(1, rows.get());
    }

    /** The reason can quote a record, so it stays out of the log. */
    void deadLetter(DeadLetter letter) {
        deadLetterCounter(letter.cause()).increment();
        long now = table.nowMillis();
        if (now - loggedMillis > LOG_INTERVAL_MILLIS) {
            loggedMillis = now;
            LOG.warn(
                    "{}: the record at offset {} of {} partition {} is a dead letter; see weir dead-letters {}",
                    table,
                    letter.record().offset(),
                    letter.record().topic(),
                    letter.record().partition(),
                    table);
        }
    }

    /** @param reason why the table has stopped, or null if it goes on */
    public void setFailure(@Nullable String reason) {
        failure = reason;
    }

    public TableReport report() {
        return new TableReport(
                table.name(),
                rows.get(),
                files.get(),
                bytes.get(),
                deadLetters.get(),
                tombstones.get(),
                filtered.get(),
                unreadRecords.get(),
                failure);
    }

    private Counter deadLetterCounter(String cause) {
        return Counter.builder("weir.dead.letters")
                .description("Records that could not become rows")
                .tags(tags)
                .tag("cause", cause)
                .register(meters);
    }

    private double secondsSince(long millis) {
        return Math.max(0, table.nowMillis() - millis) / 1000.0;
    }

    public AtomicLong counter(String name, String description) {
        AtomicLong count = byName.computeIfAbsent(name, first -> new AtomicLong());
        counter(name, description, count::get);
        return count;
    }

    public AtomicLong gauge(String name, String description) {
        AtomicLong value = byName.computeIfAbsent(name, first -> new AtomicLong());
        gauge(name, description, value::get);
        return value;
    }

    private void counter(String name, String description, LongSupplier count) {
        FunctionCounter.builder(name, this, self -> (double) count.getAsLong())
                .description(description)
                .tags(tags)
                .register(meters);
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(name, value).description(description).tags(tags).register(meters);
    }
}
