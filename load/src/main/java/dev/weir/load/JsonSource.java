package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.json.JsonFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** JSON objects: one a line, or in an array, or each over several lines. */
record JsonSource(Sources.Found file, FieldRules rules, int threads) implements RowSource {
    @Override
    public void read(StructType columns, RowSource.Sink sink) throws IOException {
        try (TextWindow in = new TextWindow(file, UTF_8)) {
            JsonRecords start = new JsonRecords(in);
            new ParallelText(
                            in,
                            (text, conventions) -> new Parser(
                                    text,
                                    new JsonRecords(text, start),
                                    new RecordRows(JsonFormat.of(rules), columns, conventions, "line")),
                            sink)
                    .run(start.oneALine ? threads : 1);
        }
    }

    private record Parser(TextWindow in, JsonRecords records, RecordRows rows) implements RowParser {
        @Override
        public Batch batch() {
            return rows.batch;
        }

        @Override
        public boolean readRow() throws IOException {
            if (!records.next()) {
                return false;
            }
            rows.fillNext(records, in.line);
            records.pass();
            return true;
        }
    }

    /** Finds the columns of many files. A column's type is settled by the first sample in which it has values. */
    static final class Inference {
        private static final long SAMPLE_BYTES = 64L << 20;
        private static final int BYTES_PER_PAYLOAD = 120;

        private final RecordFormat format;
        private final boolean oneSample;
        private final List<Payload> sample = new ArrayList<>();
        private StructType columns;
        private long bytes;
        private boolean stopped;

        Inference(StructType known, FieldRules rules, boolean oneSample) {
            this.format = JsonFormat.of(rules);
            this.columns = known;
            this.oneSample = oneSample;
        }

        /** Returns whether it has seen the whole file. */
        boolean add(JsonSource source) throws IOException {
            if (stopped) {
                return false;
            }
            try (TextWindow in = new TextWindow(source.file, UTF_8)) {
                for (JsonRecords record = new JsonRecords(in); !stopped && record.next(); ) {
                    sample.add(Payload.of(
                            Arrays.copyOfRange(record.array(), record.offset(), record.offset() + record.length())));
                    bytes += record.length() + BYTES_PER_PAYLOAD;
                    if (bytes > SAMPLE_BYTES) {
                        columns();
                        stopped = oneSample;
                    }
                }
            }
            return !stopped;
        }

        StructType columns() {
            columns = sample.isEmpty() ? columns : format.widen(columns, Set.of(), sample);
            sample.clear();
            bytes = 0;
            return columns;
        }
    }
}
