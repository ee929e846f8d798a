package dev.weir.ingest.intake;

import dev.weir.formats.BadRecordException;
import dev.weir.ingest.landing.Committable;
import dev.weir.ingest.landing.DeadLetter;
import dev.weir.table.Table;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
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
    private static final Duration[] COMMIT_TIMES = LongStream.of(10, 50, 250, 1000, 5000, 30_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);
    private static final long LOG_INTERVAL_MILLIS = 60_000;
    /** A table's histograms take four times the room of all its other series. */
    private static final int DETAILED_TABLES = 50;

    private static final long FLOWING = Long.MAX_VALUE;

    public final AtomicLong unreadRecords = new AtomicLong();
    /** The Kafka timestamp of the last record read from the partition that is furthest behind. */
    public final AtomicLong readUpToMillis = new AtomicLong(Long.MAX_VALUE);

    final AtomicLong paused = new AtomicLong();

    private final TableName name;
    private final Clock clock;
    private final Tags tags;
    private final Map<String, AtomicLong> byName = new ConcurrentHashMap<>();
    private final Set<String> served = new HashSet<>();
    private final Set<Meter> own = new HashSet<>();
    private final AtomicLong rows = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong tombstones = new AtomicLong();
    private final AtomicLong filtered = new AtomicLong();
    private final AtomicLong files = new AtomicLong();
    private final AtomicLong deadLetters = new AtomicLong();
    private boolean detailed;
    private volatile MeterRegistry meters;
    private BooleanSupplier kafkaDown = () -> false;
    private BooleanSupplier heldUp = () -> false;
    private volatile @Nullable Table table;
    private volatile @Nullable Intake intake;
    private volatile @Nullable String failure;
    /** The lag while no records flow, or NaN if it is unknown. */
    private volatile double stalledRecords = Double.NaN;
    /** Since when no records flow, or {@link #FLOWING}. */
    private volatile long stalledMillis;

    private long stallMeasuredMillis;
    private long loggedMillis;

    /** Serves only whether the table has stopped, until {@link #serve}. */
    public IngestMetrics(TableName name, Clock clock, MeterRegistry meters) {
        this.name = name;
        this.clock = clock;
        this.meters = meters;
        this.stalledMillis = clock.millis();
        this.tags = Tags.of("table", name.toString());
        gauge("weir.table.stopped", "1 once the table has stopped", () -> failure == null ? 0 : 1);
    }

    /**
     * A worker's first tables have histograms of their own, and every counter from the start. The rest share histograms,
     * and a rare count appears when there is one.
     *
     * @param place how many tables the worker had before this one
     * @param isHeldUp whether the table's step waits for an answer, and so cannot keep these figures current
     */
    public void serve(Duration maxAge, int place, BooleanSupplier isKafkaDown, BooleanSupplier isHeldUp) {
        detailed = place < DETAILED_TABLES;
        kafkaDown = isKafkaDown;
        heldUp = isHeldUp;
        counter("weir.ingest.rows", "Rows committed", rows::get);
        counter("weir.ingest.bytes", "Bytes of files committed", bytes::get);
        gauge(
                "weir.ingest.paused",
                "1 while reading waits for the store, Kafka or the registry",
                () -> isCutOff() ? 1 : paused.get());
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
        gauge(
                "weir.dead.letters.waiting",
                "Dead letters not yet replayed",
                () -> table == null ? 0 : table.lastSeen().deadLetterCount());
        if (detailed) {
            serveRareCounts();
            refusals();
            commits();
            for (BadRecordException.Kind kind : BadRecordException.Kind.values()) {
                deadLetterCounter(kind.name().toLowerCase(Locale.ROOT));
            }
        }
    }

    private void serveRareCounts() {
        if (detailed || tombstones.get() > 0) {
            counter("weir.ingest.tombstones", "Records with no value", tombstones::get);
        }
        if (detailed || filtered.get() > 0) {
            counter("weir.ingest.filtered", "Records for which the table's where is not true", filtered::get);
        }
        if (detailed || lostRaces() > 0) {
            counter(
                    "weir.commit.conflicts",
                    "Commits that lost their number to another writer and took the next",
                    this::lostRaces);
        }
    }

    private long lostRaces() {
        return table == null ? 0 : table.lostRaces();
    }

    private AtomicLong refusals() {
        return counter("weir.commit.refusals", "Commits refused, whose records were read again");
    }

    public void refused() {
        refusals().incrementAndGet();
    }

    private Timer commits() {
        return histogram(labels -> Timer.builder("weir.commit")
                .description("Time to commit")
                .tags(labels)
                .serviceLevelObjectives(COMMIT_TIMES)
                .register(meters));
    }

    private <M extends Meter> M histogram(Function<Tags, M> register) {
        return detailed ? keep(register.apply(tags)) : register.apply(Tags.of("table", "other"));
    }

    private synchronized <M extends Meter> M keep(M meter) {
        own.add(meter);
        return meter;
    }

    /** Takes the table's series off the page. */
    public synchronized void close() {
        own.forEach(meters::remove);
        meters = new CompositeMeterRegistry();
    }

    /** @param reader the intake that reads the worker's Kafka partitions */
    public void follow(Table found, Intake reader) {
        table = found;
        intake = reader;
    }

    void flowing() {
        stalledMillis = FLOWING;
    }

    boolean isStallDue(long intervalMillis) {
        return clock.millis() - stallMeasuredMillis >= intervalMillis && !kafkaDown.getAsBoolean();
    }

    /** @param records the lag, or NaN if it is unknown */
    public void stalled(double records) {
        stallMeasuredMillis = clock.millis();
        stalledRecords = records;
        stalledMillis = Math.min(stalledMillis, stallMeasuredMillis);
    }

    private boolean isCutOff() {
        return kafkaDown.getAsBoolean() || heldUp.getAsBoolean();
    }

    private double lagRecords() {
        Intake reader = intake;
        if (failure != null || reader == null || isCutOff()) {
            return Double.NaN;
        }
        return stalledMillis == FLOWING ? (double) (unreadRecords.get() + reader.unpublishedRows()) : stalledRecords;
    }

    private double lagSeconds() {
        double records = lagRecords();
        return records > 0 ? secondsSince(Math.min(readUpToMillis.get(), stalledMillis)) : records;
    }

    void committed(Committable ready, List<DataFile> staged, long nanos) {
        commits().record(Duration.ofNanos(nanos));
        rows.addAndGet(ready.rows());
        files.addAndGet(staged.size());
        deadLetters.addAndGet(ready.deadLetters().size());
        tombstones.addAndGet(ready.tombstones());
        filtered.addAndGet(ready.filtered());
        serveRareCounts();
        for (int i = 0; i < staged.size(); i++) {
            bytes.addAndGet(staged.get(i).bytes());
            String reason = ready.files().get(i).reason().name().toLowerCase(Locale.ROOT);
            histogram(labels -> DistributionSummary.builder("weir.ingest.file.size")
                            .description("Files committed, by why they closed")
                            .baseUnit("bytes")
                            .tags(labels)
                            .tag("reason", reason)
                            .serviceLevelObjectives(FILE_SIZES)
                            .register(meters))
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
        long now = clock.millis();
        if (now - loggedMillis > LOG_INTERVAL_MILLIS) {
            loggedMillis = now;
            LOG.warn(
                    "{}: the record at offset {} of {} partition {} is a dead letter; see weir dead-letters {}",
                    name,
                    letter.record().offset(),
                    letter.record().topic(),
                    letter.record().partition(),
                    name);
        }
    }

    /** @param reason why the table has stopped, or null if it goes on */
    public void setFailure(@Nullable String reason) {
        failure = reason;
    }

    public TableReport report() {
        return new TableReport(
                name,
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
        return keep(Counter.builder("weir.dead.letters")
                .description("Records that could not become rows")
                .tags(tags)
                .tag("cause", cause)
                .register(meters));
    }

    private double secondsSince(long millis) {
        return Math.max(0, clock.millis() - millis) / 1000.0;
    }

    public AtomicLong counter(String meter, String description) {
        AtomicLong count = byName.computeIfAbsent(meter, first -> new AtomicLong());
        counter(meter, description, count::get);
        return count;
    }

    public AtomicLong gauge(String meter, String description) {
        AtomicLong value = byName.computeIfAbsent(meter, first -> new AtomicLong());
        gauge(meter, description, value::get);
        return value;
    }

    private synchronized void counter(String meter, String description, LongSupplier count) {
        // The registry warns of a second registration.
        if (served.add(meter)) {
            keep(FunctionCounter.builder(meter, this, self -> (double) count.getAsLong())
                    .description(description)
                    .tags(tags)
                    .register(meters));
        }
    }

    private synchronized void gauge(String meter, String description, Supplier<Number> value) {
        if (served.add(meter)) {
            keep(Gauge.builder(meter, value).description(description).tags(tags).register(meters));
        }
    }
}
