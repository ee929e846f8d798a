package dev.weir.ingest.keyed;

import static java.util.Objects.requireNonNullElse;

import dev.weir.formats.BadRecordException;
import dev.weir.formats.schema.Document;
import dev.weir.table.definition.ChangeTable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a Debezium event says of where it came from. docs/change-order.md gives what each connector guarantees.
 *
 * @param snapshot the snapshot's marker, if the row was read and not streamed
 * @param committedMicros by the database's clock; 0 if unknown
 * @param sentMicros by the connector's clock; 0 if unknown
 */
record Origin(@Nullable Position position, @Nullable String snapshot, long committedMicros, long sentMicros) {
    static final Origin NONE = new Origin(null, null, 0, 0);

    private static final int BINLOG_OFFSET_BITS = 40;
    private static final int MAX_DIGITS = 18;
    private static final Pattern BINLOG = Pattern.compile("(.*)\\.(\\d{1,18})");
    private static final Pattern GTID = Pattern.compile("(.*)[:-](\\d{1,18})");
    private static final Pattern SQL_SERVER_LSN =
            Pattern.compile("([0-7]\\p{XDigit}{7}):(\\p{XDigit}{8}):(\\p{XDigit}{4})");
    private static final Pattern SCN = Pattern.compile("\\d{1,18}");

    /** @param log names the sequence within which positions can be compared */
    record Position(String log, long version, long step) {}

    static Origin of(@Nullable Document source, boolean isRead, long sentMicros) throws BadRecordException {
        if (source == null) {
            return new Origin(null, isRead ? "true" : null, 0, sentMicros);
        }
        String marker = text(source, "snapshot");
        boolean marked = !marker.isEmpty() && !marker.equals("false");
        // A transform can turn reads into inserts. It leaves the marker.
        String snapshot = marked ? marker : isRead ? "true" : null;
        if (marker.startsWith("first") || marker.startsWith("last")) {
            snapshot = marker + " "
                    + String.join(
                            ".",
                            text(source, "name"),
                            text(source, "db"),
                            text(source, "schema"),
                            text(source, "table"),
                            text(source, "collection"));
        }
        return new Origin(position(source, snapshot), snapshot, micros(source), sentMicros);
    }

    /** The time of an envelope or of its source, or 0. */
    static long micros(Document fields) throws BadRecordException {
        Long micros = fields.number("ts_us");
        return micros != null ? micros : number(fields, "ts_ms") * 1000;
    }

    private static String text(Document source, String field) throws BadRecordException {
        return requireNonNullElse(source.text(field), "");
    }

    private static long number(Document source, String field) throws BadRecordException {
        return requireNonNullElse(source.number(field), 0L);
    }

    private static @Nullable Position position(Document source, @Nullable String snapshot) throws BadRecordException {
        if (source.field("file") != null) {
            return binlog(source);
        }
        if (source.number("ord") != null) {
            return mongoDb(source);
        }
        if (source.field("commit_lsn") != null) {
            return sqlServer(source);
        }
        if (source.field("commit_scn") != null) {
            return oracle(source);
        }
        return postgreSql(source, snapshot);
    }

    /** A change is written after the commit before its own, or else is delivered after it. So the later of the two only grows. */
    private static @Nullable Position postgreSql(Document source, @Nullable String snapshot) throws BadRecordException {
        long lastCommit = lastCommit(text(source, "sequence"));
        if (ChangeTable.INCREMENTAL.equals(snapshot)) {
            return lastCommit == 0 ? null : new Position(ChangeTable.POSTGRESQL, lastCommit, 0);
        }
        Long lsn = source.number("lsn");
        return lsn != null
                ? new Position(ChangeTable.POSTGRESQL, Math.max(lsn, lastCommit), snapshot == null ? lsn : 0)
                : null;
    }

    /** The first number of a sequence such as {@code ["24000","24280"]}, or 0. */
    private static long lastCommit(String sequence) {
        int end = sequence.indexOf('"', 2);
        if (!sequence.startsWith("[\"") || end > 2 + MAX_DIGITS) {
            return 0;
        }
        long number = 0;
        for (int i = 2; i < end; i++) {
            int digit = sequence.charAt(i) - '0';
            if (digit < 0 || digit > 9) {
                return 0;
            }
            number = number * 10 + digit;
        }
        return number;
    }

    /** The row number is no use: the events of a compressed transaction share a position, and each counts its rows from 0. */
    private static @Nullable Position binlog(Document source) throws BadRecordException {
        Matcher file = BINLOG.matcher(text(source, "file"));
        if (!file.matches() || Long.parseLong(file.group(2)) > Long.MAX_VALUE >> BINLOG_OFFSET_BITS) {
            return null;
        }
        long place = (Long.parseLong(file.group(2)) << BINLOG_OFFSET_BITS) + number(source, "pos");
        String server = " of " + number(source, "server_id");
        Matcher gtid = GTID.matcher(text(source, "gtid"));
        return gtid.matches()
                ? new Position(ChangeTable.GTID + gtid.group(1) + server, place, Long.parseLong(gtid.group(2)))
                : new Position("binlog " + file.group(1) + server, place, 0);
    }

    /** The ordinal starts again each second. */
    private static @Nullable Position mongoDb(Document source) throws BadRecordException {
        long seconds = number(source, "ts_ms") / 1000;
        return seconds > 0 ? new Position("mongodb", seconds, number(source, "ord")) : null;
    }

    private static @Nullable Position sqlServer(Document source) throws BadRecordException {
        Matcher lsn = SQL_SERVER_LSN.matcher(text(source, "commit_lsn"));
        return lsn.matches()
                ? new Position(
                        "sqlserver", Long.parseLong(lsn.group(1) + lsn.group(2), 16), Long.parseLong(lsn.group(3), 16))
                : null;
    }

    private static @Nullable Position oracle(Document source) throws BadRecordException {
        String commit = text(source, "commit_scn");
        String change = text(source, "scn");
        return SCN.matcher(commit).matches()
                ? new Position(
                        "oracle", Long.parseLong(commit), SCN.matcher(change).matches() ? Long.parseLong(change) : 0)
                : null;
    }
}
