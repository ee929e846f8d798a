package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.FieldRules;
import dev.weir.formats.value.LeafWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CSV with a header. */
record CsvSource(Sources.Found file, LoadOptions.Csv options, FieldRules rules, DayOrders orders, int threads)
        implements RowSource {
    /** Shows the values of at most so many rows to the guesses for their columns, and returns whether that was all. */
    boolean guess(Map<String, ColumnGuess> guesses, long maxRows) throws IOException {
        try (TextWindow in = new TextWindow(file, options.encoding())) {
            CsvRows rows = new CsvRows(in, options);
            Guessing guessing = new Guessing(rows, guesses);
            long count = 0;
            for (; count < maxRows && rows.next(); count++) {
                guessing.addRow(rows);
            }
            guessing.finish();
            return count < maxRows;
        }
    }

    void findDayOrders() throws IOException {
        try (TextWindow in = new TextWindow(file, options.encoding())) {
            for (CsvRows rows = new CsvRows(in, options); rows.next(); ) {
                for (int i = 0; i < rows.names.size(); i++) {
                    int field = rows.field(i);
                    if (field >= 0
                            && DayOrders.mayApply(
                                    rows.record.bytes, rows.record.trimmedStart(field), rows.record.ends[field])) {
                        orders.observe(rows.names.get(i), rows.record.text(field));
                    }
                }
            }
        }
    }

    @Override
    public void read(StructType columns, RowSource.Sink sink) throws IOException {
        read(columns, sink, null);
    }

    /** @param guesses if not null, they are shown every value too */
    void read(StructType columns, RowSource.Sink sink, @Nullable Map<String, ColumnGuess> guesses) throws IOException {
        try (TextWindow in = new TextWindow(file, options.encoding())) {
            CsvRows header = new CsvRows(in, options);
            Guessing guessing = guesses == null ? null : new Guessing(header, guesses);
            new ParallelText(
                            in,
                            (text, conventions) ->
                                    new Parser(new CsvRows(text, header), columns, conventions, guessing),
                            sink)
                    .run(threads);
            if (guessing != null) {
                guessing.finish();
            }
        }
    }

    private final class Parser implements RowParser {
        private final CsvRows rows;
        private final Batch batch;
        private final CsvColumn[] columns;
        private final @Nullable Guessing guessing;

        /** Whether it starts with the file's first row, which is before there are other parsers. */
        private boolean atFirstRow;

        Parser(CsvRows rows, StructType table, Conventions conventions, @Nullable Guessing guessing) {
            this.rows = rows;
            this.batch = new Batch(table);
            this.columns = new CsvColumn[rows.names.size()];
            this.guessing = guessing;
            this.atFirstRow = guessing != null && guessing.firstRow.isEmpty();
            for (int i = 0; i < columns.length; i++) {
                String name = rows.names.get(i);
                LeafVector vector = vector(batch, name);
                columns[i] = new CsvColumn(
                        vector,
                        new LeafWriter(vector, name, rules, conventions, true),
                        cells(rows, name),
                        guessing == null ? null : guessing.guesses[i]);
            }
        }

        @Override
        public Batch batch() {
            return batch;
        }

        @Override
        public boolean readRow() throws IOException {
            if (!rows.next()) {
                return false;
            }
            if (atFirstRow) {
                requireNonNull(guessing).keepFirstRow(rows);
            }
            try {
                for (int i = 0; i < columns.length; i++) {
                    int field = rows.field(i);
                    if (field >= 0) {
                        columns[i].write(rows.record, field, batch.size, !atFirstRow);
                    }
                }
            } catch (BadRecordException e) {
                throw new WeirException("line " + rows.record.line + ": " + e.getMessage() + CellText.HINT, e);
            }
            atFirstRow = false;
            rows.record.pass();
            return true;
        }

        @Override
        public void beforeHandOver() {
            for (CsvColumn column : columns) {
                column.show();
            }
        }
    }

    private static LeafVector vector(Batch batch, String name) {
        if (!batch.columns.has(name)) {
            throw new WeirException(
                    RowSource.extraColumn("column " + name).getMessage() + ", or, " + CsvRows.SKIP_HINT);
        }
        if (!(batch.vectors[batch.columns.indexOf(name)] instanceof LeafVector leaf)) {
            throw new WeirException("column " + name + " is nested, which CSV cannot hold; load it from JSON");
        }
        return leaf;
    }

    private CellText cells(CsvRows rows, String column) {
        return new CellText(options, rows.delimiter, text -> orders.yearFirst(column, text));
    }

    /** One file's rows on their way to the guesses, which are in the order that columns first appear. */
    private final class Guessing {
        private final ColumnGuess[] guesses;
        private final List<String> firstRow = new ArrayList<>();

        Guessing(CsvRows rows, Map<String, ColumnGuess> all) {
            this.guesses = rows.names.stream()
                    .map(name -> all.computeIfAbsent(name, key -> new ColumnGuess(key, cells(rows, key), rules)))
                    .toArray(ColumnGuess[]::new);
        }

        void keepFirstRow(CsvRows rows) {
            for (int i = 0; i < guesses.length; i++) {
                firstRow.add(rows.field(i) < 0 ? "" : rows.record.text(rows.field(i)));
            }
        }

        void addRow(CsvRows rows) {
            if (firstRow.isEmpty()) {
                keepFirstRow(rows);
                return;
            }
            CsvRecord record = rows.record;
            for (int i = 0; i < guesses.length; i++) {
                int field = rows.field(i);
                if (field >= 0) {
                    int from = record.trimmedStart(field);
                    guesses[i].add(record.bytes, from, record.trimmedEnd(field, from));
                }
            }
        }

        /** The first row comes last, so that a row of units shows: it has words wherever it has anything above numbers or dates. */
        void finish() {
            String unit = null;
            boolean isData = false;
            for (int i = 0; i < firstRow.size(); i++) {
                byte[] value = firstRow.get(i).getBytes(UTF_8);
                boolean typed = value.length > 0 && guesses[i].isPlainlyNotText();
                guesses[i].add(value, 0, value.length);
                if (typed && guesses[i].isText()) {
                    unit = firstRow.get(i);
                } else {
                    isData |= typed;
                }
            }
            if (unit != null && !isData) {
                throw new WeirException(
                        "the row under its header has " + unit + " above numbers or dates, as a row of units does;"
                                + " remove the row, or, if it is data, create the table first with such columns as strings");
            }
        }
    }
}
