package dev.weir.ingest.group;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.jspecify.annotations.Nullable;

/**
 * The workers' side of a rebalance. It assigns no Kafka partitions, since workers may have different tables on one
 * topic. Each worker says which tables it has, and is told its {@link Share} of each. Kafka stores all of that in one
 * record, so a table takes 16 bytes. A change of these messages needs a new {@link #name}.
 */
public final class Roster implements ConsumerPartitionAssignor, Configurable {
    static final String MEMBERSHIP = "weir.membership";

    /** @param held the {@link Share#signature} under which the worker holds partitions of it, or 0 if it holds none */
    record Claim(long table, int held) {}

    /** @param token comes back with the answer. A worker with a fixed instance id may be given its predecessor's. */
    record Claims(long token, List<Claim> tables) {
        ByteBuffer write() {
            ByteBuffer out = ByteBuffer.allocate(8 + 12 * tables.size()).putLong(token);
            tables.forEach(claim -> out.putLong(claim.table).putInt(claim.held));
            return out.flip();
        }

        static Claims read(ByteBuffer bytes) {
            ByteBuffer in = bytes.duplicate();
            Claims claims = new Claims(in.getLong(), new ArrayList<>());
            while (in.hasRemaining()) {
                claims.tables.add(new Claim(in.getLong(), in.getInt()));
            }
            return claims;
        }
    }

    private @Nullable Membership membership;

    static long hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getMostSignificantBits();
    }

    @Override
    public void configure(Map<String, ?> properties) {
        membership = (Membership) properties.get(MEMBERSHIP);
    }

    @Override
    public String name() {
        return "weir-tables-1";
    }

    @Override
    public ByteBuffer subscriptionUserData(Set<String> topics) {
        return requireNonNull(membership).claims().write();
    }

    @Override
    public GroupAssignment assign(Cluster cluster, GroupSubscription group) {
        Map<Long, SortedMap<Long, Integer>> heldByTable = new HashMap<>();
        group.groupSubscription()
                .forEach((member, subscription) -> Claims.read(subscription.userData())
                        .tables
                        .forEach(claim -> heldByTable
                                .computeIfAbsent(claim.table, table -> new TreeMap<>())
                                .put(worker(member, subscription), claim.held)));
        Map<String, Assignment> answers = new HashMap<>();
        group.groupSubscription().forEach((member, subscription) -> {
            Claims claims = Claims.read(subscription.userData());
            long worker = worker(member, subscription);
            List<Share> shares = claims.tables.stream()
                    .map(claim -> share(worker, requireNonNull(heldByTable.get(claim.table))))
                    .toList();
            answers.put(member, new Assignment(List.of(), write(claims.token, worker, shares)));
        });
        return new GroupAssignment(answers);
    }

    private static long worker(String member, Subscription subscription) {
        return hash(subscription.groupInstanceId().orElse(member));
    }

    private static Share share(long worker, SortedMap<Long, Integer> held) {
        Share share = new Share(worker, List.copyOf(held.keySet()), false);
        int signature = share.signature();
        return new Share(worker, share.team(), held.values().stream().allMatch(it -> it == 0 || it == signature));
    }

    /** The distinct shares, then the number of each table's. */
    private static ByteBuffer write(long token, long worker, List<Share> shares) {
        List<Share> distinct = shares.stream().distinct().toList();
        int size =
                distinct.stream().mapToInt(share -> 5 + 8 * share.team().size()).sum();
        ByteBuffer out = ByteBuffer.allocate(20 + size + 4 * shares.size());
        out.putLong(token).putLong(worker).putInt(distinct.size());
        for (Share share : distinct) {
            out.put((byte) (share.clear() ? 1 : 0)).putInt(share.team().size());
            share.team().forEach(out::putLong);
        }
        shares.forEach(share -> out.putInt(distinct.indexOf(share)));
        return out.flip();
    }

    @Override
    public void onAssignment(Assignment assignment, ConsumerGroupMetadata group) {
        ByteBuffer in = assignment.userData().duplicate();
        long token = in.getLong();
        long worker = in.getLong();
        List<Share> distinct = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            boolean clear = in.get() == 1;
            distinct.add(new Share(
                    worker, Stream.generate(in::getLong).limit(in.getInt()).toList(), clear));
        }
        List<Share> shares = new ArrayList<>();
        while (in.hasRemaining()) {
            shares.add(distinct.get(in.getInt()));
        }
        requireNonNull(membership).answer(token, shares);
    }
}
