package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.base.WeirException;
import dev.weir.formats.schema.ColumnNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file, under its header. Empty rows, and columns with neither a name nor a value, are passed over. */
final class CsvRows {
    static final String SKIP_HINT = "if a title is above the header, pass --skip-lines N";

    private static final Pattern EMPTY_ROW = Pattern.compile("[\\s,;|\"]*");

    final CsvRecord record;
    final char delimiter;
    final List<String> names = new ArrayList<>();

    private final byte @Nullable [] nullText;
    private final byte[][] header;
    /** By column, its place among the record's fields. */
    private final int[] fields;

    CsvRows(TextWindow in, LoadOptions.Csv options) throws IOException {
        String first = firstLine(in, options);
        Matcher declared = Pattern.compile("(?i)\"?sep=(.)\"?").matcher(first);
        if (declared.matches()) {
            in.endLine(in.lineLength());
            firstLine(in, LoadOptions.Csv.DEFAULT);
        }
        delimiter = requireNonNullElse(
                options.delimiter(), declared.matches() ? declared.group(1).charAt(0) : delimiterOf(first));
        nullText =
                options.nullText().isEmpty() ? null : options.nullText().strip().getBytes(UTF_8);
        record = new CsvRecord(in, delimiter);
        List<String> cells = nextRecord()
                ? IntStream.range(0, record.size).mapToObj(record::text).toList()
                : List.of();
        header = cells.stream().map(cell -> cell.getBytes(UTF_8)).toArray(byte[][]::new);
        fields = IntStream.range(0, header.length)
                .filter(i -> header[i].length > 0)
                .toArray();
        addNames(cells);
        record.learnSpacing();
        record.pass();
    }

    /** For a part of the file whose header the other has read. */
    CsvRows(TextWindow in, CsvRows first) {
        record = new CsvRecord(in, first.record);
        delimiter = first.delimiter;
        names.addAll(first.names);
        nullText = first.nullText;
        header = first.header;
        fields = first.fields;
    }

    /** The first line that has any text, which stays unread. */
    private static String firstLine(TextWindow in, LoadOptions.Csv options) throws IOException {
        for (; in.peek(0) >= 0; in.endLine(in.lineLength())) {
            int length = in.lineLength();
            String line = new String(in.bytes, in.at, length, UTF_8);
            if (line.indexOf('\0') >= 0) {
                throw new WeirException("it is not " + options.encoding() + " text; pass --encoding, such as UTF-16LE");
            }
            if (in.line > options.skipLines() && !EMPTY_ROW.matcher(line).matches()) {
                return line;
            }
        }
        throw new WeirException("it has no header; give it one, or leave the file out");
    }

    private static char delimiterOf(String header) {
        String bare = header.replaceAll("\"[^\"]*\"", "");
        return Stream.of(',', ';', '\t', '|')
                .max(Comparator.comparingLong(
                        mark -> bare.chars().filter(c -> c == mark).count()))
                .orElseThrow();
    }

    private void addNames(List<String> cells) {
        boolean allNumbers = cells.stream().allMatch(cell -> cell.matches("[-\\d.]*"));
        Set<String> taken = new HashSet<>();
        for (int field : fields) {
            String cell = cells.get(field);
            if (allNumbers || cell.matches("[-+]?\\d+[-./,:][-./,: \\dT]*")) {
                throw new WeirException("its first row has the value " + cell
                        + " where a column's name should be; give the file a header");
            }
            String name = ColumnNames.legal(cell.replace('\u00a0', ' ').strip());
            if (!taken.add(name)) {
                throw new WeirException("two of its columns come to the name " + name + "; rename one");
            }
            names.add(name);
        }
    }

    private boolean nextRecord() throws IOException {
        while (record.next()) {
            for (int i = 0; i < record.size; i++) {
                if (!record.isBlank(i)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns false at the end. */
    boolean next() throws IOException {
        if (!nextRecord()) {
            return false;
        }
        if (record.size != fields.length || header.length != fields.length) {
            requireShape();
        }
        if (fields.length > 1 && repeatsHeader()) {
            throw new WeirException(
                    "line " + record.line + " repeats the header; remove it, or load the parts as separate files");
        }
        return true;
    }

    private boolean repeatsHeader() {
        for (int field : fields) {
            if (!record.is(field, header[field])) {
                return false;
            }
        }
        return true;
    }

    private void requireShape() {
        int named = 0;
        for (int i = 0; i < record.size; i++) {
            if (i < header.length && header[i].length > 0) {
                named++;
            } else if (!record.isBlank(i)) {
                throw new WeirException("line " + record.line + " has a value in field " + (i + 1)
                        + ", for which the header has no name; quote values that hold the delimiter, name the column, or, "
                        + SKIP_HINT);
            }
        }
        if (named < fields.length) {
            throw new WeirException("line " + record.line + " has " + named + " fields and the header " + fields.length
                    + "; complete the row, or remove it if it is a note or a total");
        }
    }

    /** The record's field that has the column's value, or -1 for null. */
    int field(int column) {
        int field = fields[column];
        return record.starts[field] == record.ends[field] || (nullText != null && record.is(field, nullText))
                ? -1
                : field;
    }
}
