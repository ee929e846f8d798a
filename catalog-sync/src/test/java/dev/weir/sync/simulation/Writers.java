package dev.weir.sync.simulation;

import dev.weir.table.Staging;
import dev.weir.table.Table;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.ledger.Source;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The steps of a worker and a compactor, over the real ledger and staging, with text in place of Parquet. */
final class Writers {
    /** One topic, deleted and made again under its name. */
    private static final List<String> TOPIC_IDS = List.of("old", "new");

    private static final int RECORDS = 8;

    private final Random random;
    private final History history;
    private final List<String> partitions;

    Writers(Random random, History history, List<String> partitions) {
        this.random = random;
        this.history = history;
        this.partitions = partitions;
    }

    static List<String> records() {
        return TOPIC_IDS.stream()
                .flatMap(topic -> IntStream.range(0, RECORDS).mapToObj(offset -> topic + offset))
                .toList();
    }

    /** Lands one or two records that the ledger lacks. Returns false if there are none. */
    boolean ingest(Table table) throws IOException {
        Head head = table.ledger().head();
        table.staging().publish(head);
        for (String topic : TOPIC_IDS) {
            List<Integer> offsets = IntStream.range(0, RECORDS)
                    .filter(offset -> !head.offsets(topic, 0).contains(offset))
                    .limit(1 + random.nextInt(2))
                    .boxed()
                    .toList();
            if (!offsets.isEmpty()) {
                land(table, head, topic, offsets);
                return true;
            }
        }
        return false;
    }

    private void land(Table table, Head head, String topic, List<Integer> offsets) throws IOException {
        OffsetSet.Builder landed = new OffsetSet.Builder();
        List<DataFile> files = new ArrayList<>();
        Append.DeadLetterFile deadLetters = null;
        for (int offset : offsets) {
            landed.add(offset);
            List<String> rows = List.of(topic + offset);
            Staging.Content content = out -> {
                out.write(History.encode(rows));
                return History.encode(rows).length;
            };
            if (offset == 3) {
                deadLetters = table.staging().stageDeadLetters(1, 100, content);
                history.written(deadLetters.name(), rows);
            } else {
                files.add(table.staging().stage(partitions.get(offset % partitions.size()), 1, 100, content));
                history.written(files.get(files.size() - 1).name(), rows);
            }
        }
        Source source = new Source("topic", topic, 0, landed.build(), 0, false);
        table.staging()
                .publish(table.staging()
                        .commit(new Append(
                                head.layout(), files, deadLetters, List.of(source), 0, List.of(), List.of())));
    }

    /** Compacts, updates or deletes some files of a partition, or drops it. */
    void rewrite(Table table) throws IOException {
        Snapshot snapshot = table.ledger().snapshot();
        table.staging().publish(snapshot.head());
        var partition = snapshot.partition(partitions.get(random.nextInt(partitions.size())));
        int kind = random.nextInt(10);
        boolean drop = kind == 0;
        List<DataFile> inputs = partition.files().values().stream()
                .filter(file -> drop || random.nextInt(3) > 0)
                .toList();
        if (inputs.isEmpty()) {
            return;
        }
        List<String> rows = new ArrayList<>();
        for (DataFile input : kind < 2 ? List.<DataFile>of() : inputs) {
            byte[] content = table.store().read(table.locate(partition, input));
            if (content == null
                    || content.length != input.bytes()
                    || !history.holds(input.name(), History.decode(content))) {
                throw new FileNotFoundException(input.name());
            }
            History.decode(content).forEach(row -> rows.add(kind < 6 ? row + "'" : row));
        }
        String generation = table.uniqueName();
        List<DataFile> outputs = new ArrayList<>();
        int cut = random.nextInt(rows.size() + 1);
        for (List<String> part : List.of(rows.subList(0, cut), rows.subList(cut, rows.size()))) {
            if (!part.isEmpty()) {
                String name = table.uniqueName() + FileNames.PARQUET;
                history.written(name, part);
                table.store().put(table.layout().side(generation, partition.path()) + "/" + name, History.encode(part));
                outputs.add(new DataFile(
                        partition.path(), name, History.encode(part).length, part.size(), generation, null, null));
            }
        }
        Rewrite.Part part = new Rewrite.Part(
                partition.path(), inputs.stream().map(DataFile::name).toList(), outputs, drop);
        table.ledger()
                .commit(new Rewrite(Rewrite.Operation.UPDATE, snapshot.version(), generation, List.of(part), null));
    }
}
