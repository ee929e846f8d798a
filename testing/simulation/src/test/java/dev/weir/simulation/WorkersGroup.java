package dev.weir.simulation;

import dev.weir.ingest.group.Roster;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.Cluster;

/** Kafka's coordinator of a group, which runs the product's assignor. A member hears the outcome when it next polls. */
final class WorkersGroup {
    private final List<Member> members = new ArrayList<>();
    private int joins;
    private boolean due;
    /** The id of one more member, which has the first one's tables and lands nothing; or null. */
    private String idler;

    Consumer<ByteBuffer, ByteBuffer> member(Map<String, Object> properties) {
        return new Member(properties);
    }

    void setIdler(String id) {
        idler = id;
        due = true;
    }

    /** Their sessions time out. Each works on, until it polls and joins under a new id. */
    void expelAll() {
        members.clear();
    }

    private void askAll() {
        due = false;
        Map<String, Subscription> asked = new HashMap<>();
        for (Member member : members) {
            asked.put(member.id, new Subscription(List.of(), member.roster.subscriptionUserData(Set.of())));
        }
        if (idler != null) {
            asked.put(idler, asked.get(members.get(0).id));
        }
        Map<String, Assignment> answers = members.get(0)
                .roster
                .assign(Cluster.empty(), new GroupSubscription(asked))
                .groupAssignment();
        members.forEach(member -> member.answer = answers.get(member.id));
    }

    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // one process runs at a time
    private final class Member extends MockConsumer<ByteBuffer, ByteBuffer> {
        private final Roster roster = new Roster();
        private String id;
        private Assignment answer;

        Member(Map<String, Object> properties) {
            super("none");
            roster.configure(properties);
        }

        @Override
        public void enforceRebalance(String reason) {
            due = true;
        }

        @Override
        public ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration timeout) {
            if (!members.contains(this)) {
                id = "member-" + joins++;
                members.add(this);
                due = true;
            }
            if (due) {
                askAll();
            }
            if (answer != null) {
                roster.onAssignment(answer, null);
                answer = null;
            }
            return ConsumerRecords.empty();
        }

        @Override
        public void close(CloseOptions options) {
            due |= members.remove(this);
        }
    }
}
