package dev.weir.ingest.group;

import static java.util.Objects.requireNonNull;

import dev.weir.base.ServiceLoop;
import dev.weir.ingest.kafka.ClientLoop;
import dev.weir.ingest.kafka.KafkaAccess;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's place in the one consumer group of all workers on its warehouse. Its consumer reads nothing, so no table
 * waits during a rebalance. No guarantee rests on it: where two workers read a partition, the ledger refuses one.
 */
public final class Membership implements ClientLoop {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Duration POLL = Duration.ofSeconds(1);
    /** Tables that start together are announced together, so that those on one topic begin level. */
    private static final long GATHER_MILLIS = 2000;

    private static final long NEVER = Long.MAX_VALUE;

    private final KafkaAccess kafka;
    private final Map<String, String> defaults;
    private final String group;
    private final Clock clock;
    private final Duration handOverLimit;
    private final ServiceLoop loop = ClientLoop.newLoop("the workers' group");
    private final Set<Seat> seats = new LinkedHashSet<>();
    /** The question that the group has not answered yet. */
    private Roster.@Nullable Claims asked;

    private List<Seat> askedFor = List.of();
    /** Since when there is news for the group. */
    private long newsMillis = NEVER;

    private boolean fenced;
    private boolean denied;
    private volatile @Nullable Consumer<ByteBuffer, ByteBuffer> consumer;

    public Membership(
            KafkaAccess kafka, Map<String, String> defaults, String group, Clock clock, Duration handOverLimit) {
        this.kafka = kafka;
        this.defaults = defaults;
        this.group = group;
        this.clock = clock;
        this.handOverLimit = handOverLimit;
    }

    /** @param wake told when the seat's share changes */
    public synchronized Seat reserve(Runnable wake) {
        Seat seat = new Seat(this, wake);
        seats.add(seat);
        return seat;
    }

    void add(Seat seat) {
        seats.add(seat);
        announce();
    }

    void remove(Seat seat) {
        if (seats.remove(seat) && seat.claim != null) {
            announce();
        }
        wake();
    }

    void announce() {
        newsMillis = Math.min(newsMillis, clock.millis());
        wake();
    }

    @Override
    public String name() {
        return "group";
    }

    @Override
    public ServiceLoop loop() {
        return loop;
    }

    @Override
    public Duration step() {
        boolean rejoin;
        boolean any;
        synchronized (this) {
            long now = clock.millis();
            List<Seat> taken = taken();
            taken.forEach(seat -> seat.settleIfSharedBefore(now - handOverLimit.toMillis()));
            if (denied) {
                taken.forEach(seat -> seat.give(Share.WHOLE, now));
            }
            any = !denied && !taken.isEmpty();
            rejoin = asked == null
                    && newsMillis != NEVER
                    && (now - newsMillis >= GATHER_MILLIS || seats.stream().noneMatch(seat -> seat.expected));
        }
        if (!any) {
            close();
        }
        if (!any || (consumer == null && !rejoin)) {
            return POLL;
        }
        try {
            Consumer<ByteBuffer, ByteBuffer> member = consumer == null ? join() : consumer;
            if (rejoin) {
                member.enforceRebalance("its tables have changed");
            }
            member.poll(POLL);
        } catch (WakeupException e) {
            LOG.trace("there is news");
        } catch (RuntimeException e) {
            leaveOver(e);
            return POLL;
        }
        return Duration.ZERO;
    }

    private List<Seat> taken() {
        return seats.stream().filter(seat -> seat.claim != null).toList();
    }

    private Consumer<ByteBuffer, ByteBuffer> join() {
        Consumer<ByteBuffer, ByteBuffer> member = kafka.consumer(defaults, group, all -> {
            all.keySet().removeAll(Set.of("group.remote.assignor", "interceptor.classes"));
            if (fenced) {
                all.remove("group.instance.id");
            }
            all.put("group.protocol", "classic");
            all.put("partition.assignment.strategy", Roster.class.getName());
            all.put("metadata.max.age.ms", "3600000");
            all.put(Roster.MEMBERSHIP, this);
            return all;
        });
        consumer = member;
        // A pattern that no topic matches is the one way to join with none.
        member.subscribe(Pattern.compile("(?!)"));
        return member;
    }

    private void leaveOver(RuntimeException cause) {
        close();
        synchronized (this) {
            if (cause instanceof FencedInstanceIdException) {
                LOG.warn("another worker in {} has this group.instance.id, so this one goes on without it", group);
                fenced = true;
            } else if (cause instanceof GroupAuthorizationException) {
                LOG.warn(
                        "Kafka denies the group {}, so this worker reads all partitions; allow Read on it before you run several",
                        group);
                denied = true;
            } else if (cause instanceof RetriableException) {
                LOG.debug("it joins {} again", group, cause);
            } else {
                taken().forEach(seat -> seat.fail(cause));
            }
            announce();
        }
    }

    synchronized Roster.Claims claims() {
        askedFor = taken();
        newsMillis = NEVER;
        asked = new Roster.Claims(
                ThreadLocalRandom.current().nextLong(),
                askedFor.stream().map(seat -> requireNonNull(seat.claim)).toList());
        return asked;
    }

    synchronized void answer(long token, List<Share> shares) {
        if (asked == null || asked.token() != token) {
            announce();
        } else {
            for (int i = 0; i < shares.size(); i++) {
                Roster.Claim claim = askedFor.get(i).claim;
                // One that has changed since is news, and gets its answer next time.
                if (asked.tables().get(i).equals(claim)) {
                    askedFor.get(i).give(shares.get(i), clock.millis());
                }
            }
        }
        asked = null;
        if (newsMillis != NEVER) {
            wake();
        }
    }

    @Override
    public void wake() {
        Consumer<ByteBuffer, ByteBuffer> member = consumer;
        if (member != null) {
            member.wakeup();
        }
        loop.wake();
    }

    /** Leaves the group, until a step finds a table to announce. */
    @Override
    public void close() {
        Consumer<ByteBuffer, ByteBuffer> member = consumer;
        consumer = null;
        if (member != null) {
            member.close(CloseOptions.timeout(Duration.ofSeconds(2)));
        }
        synchronized (this) {
            asked = null;
        }
    }
}
