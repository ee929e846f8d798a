package dev.weir.columnar.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.base.Task;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.page.Checksums;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.text.Fit;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.FieldIds;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * An open file and its footer. A fault of the store is an {@link IOException}, and one of the file an
 * {@link UnreadableFileException}. Several threads may read chunks at once; the rest is for one.
 */
public final class ParquetFile implements Closeable {
    /** One request is cheaper than one for each column. */
    private static final int WHOLE_FILE_BYTES = 4 << 20;

    private static final int TAIL_BYTES = 64 << 10;
    static final int MAGIC = 0x31524150;
    private static final int TRAILER_BYTES = 8;

    private final String name;
    private final SeekableInputStream stream;
    private final long length;
    /** The end of the file. */
    private byte[] tail = {};

    private final FileMetaData footer;
    private FileColumn.Group columns;
    /** Where the footer starts, or the checksums before it. */
    private final long metadataStart;
    /** Those of the chunks, and then that of the indexes. Empty in another writer's file. */
    private final byte[] checksums;

    private final Map<Integer, FileColumn.Match> doubted = new HashMap<>();

    private @Nullable FieldIds ids;
    private boolean renamed;
    private BitSet deleted = new BitSet();

    private ParquetFile(String name, SeekableInputStream stream, long length, boolean footerOnly) throws IOException {
        this.name = name;
        this.stream = stream;
        this.length = length;
        fetchTail(length <= WHOLE_FILE_BYTES && !footerOnly ? length : Math.min(length, TAIL_BYTES));
        boolean framed = length > TRAILER_BYTES && Words.getInt(tail, tail.length - Integer.BYTES) == MAGIC;
        int footerBytes = framed ? Words.getInt(tail, tail.length - TRAILER_BYTES) : -1;
        if (footerBytes < 0 || footerBytes > length - TRAILER_BYTES) {
            throw unreadable("it is not a whole, unencrypted Parquet file");
        }
        long wanted = Math.min(length, (long) Checksums.END_BYTES + footerBytes + TRAILER_BYTES);
        if (wanted > tail.length) {
            fetchTail(wanted);
        }
        int start = tail.length - TRAILER_BYTES - footerBytes;
        boolean checked = checkFooter(start, footerBytes);
        footer = parse(() -> Util.readFileMetaData(new ByteArrayInputStream(tail, start, footerBytes)));
        columns = parse(() -> FileColumn.of(footer.schema));
        int checksumBytes = checked ? (footer.row_groups.get(0).columns.size() + 1) * Integer.BYTES : 0;
        metadataStart = length - TRAILER_BYTES - footerBytes - (checked ? checksumBytes + Checksums.END_BYTES : 0);
        checksums = bytes(metadataStart, checksumBytes);
    }

    /** Returns whether the file has Weir's checksums. The mark and the footer's checksum vouch for each other. */
    private boolean checkFooter(int start, int bytes) {
        if (start < Checksums.END_BYTES) {
            return false;
        }
        boolean marked = Words.getInt(tail, start - Integer.BYTES) == Checksums.MARK;
        if (marked != (Words.getInt(tail, start - Checksums.END_BYTES) == Checksums.of(tail, start, bytes))) {
            throw damaged("its footer does not match its checksum");
        }
        return marked;
    }

    /** @param name for messages */
    public static ParquetFile open(InputFile file, String name) throws IOException {
        return open(file, name, false);
    }

    public static ParquetFile open(Path local) throws IOException {
        return open(new LocalFile(local), local.toString());
    }

    /** Fetches no more than it must. */
    public static ParquetFile openFooter(InputFile file, String name) throws IOException {
        return open(file, name, true);
    }

    private static ParquetFile open(InputFile file, String name, boolean footerOnly) throws IOException {
        SeekableInputStream stream = file.newStream();
        try {
            return new ParquetFile(name, stream, file.getLength(), footerOnly);
        } catch (IOException | RuntimeException e) {
            stream.close();
            throw e;
        }
    }

    public String name() {
        return name;
    }

    public FileMetaData footer() {
        return footer;
    }

    public long rows() {
        return footer.row_groups.stream().mapToLong(RowGroup::getNum_rows).sum();
    }

    /** From now on its columns have the names that their ids have here, and it lacks any other. Null changes nothing. */
    public ParquetFile resolve(@Nullable FieldIds table) {
        if (table != null) {
            ids = table;
            renamed = parse(() -> Renaming.apply(footer, table));
            columns = parse(() -> FileColumn.of(footer.schema));
        }
        return this;
    }

    @Nullable
    FieldIds ids() {
        return ids;
    }

    /** Whether a reader that went by the stored names would get a column wrong. */
    public boolean isRenamed() {
        return renamed;
    }

    /** From now on readers of whole rows leave these out. {@link #rows} still counts them. */
    public ParquetFile without(BitSet rows) {
        deleted = rows;
        return this;
    }

    public BitSet deleted() {
        return deleted;
    }

    public FileColumn.Group fileColumns() {
        return columns;
    }

    /** Every leaf of those of the file's top-level columns that are among these. */
    public List<FileColumn.Match> leavesOf(StructType wanted) {
        return wanted.fields().stream()
                .filter(field -> columns.fields().containsKey(field.name()))
                .flatMap(field ->
                        requireNonNull(columns.fields().get(field.name())).leaves(field.type(), field.name()))
                .toList();
    }

    /** The Hive types nearest to the file's. */
    public StructType columns() {
        return (StructType) parse(columns::type);
    }

    public SeekableInputStream stream() {
        return stream;
    }

    /** Whether its footer shows that it can be read as these columns with no value converted or refused. */
    public boolean holdsPlainly(StructType table) {
        try {
            return !hasHybridCalendar()
                    && footer.row_groups.stream()
                            .flatMap(group -> group.columns.stream())
                            .allMatch(chunk -> chunk.isSetMeta_data() && Compression.reads(chunk.meta_data.codec))
                    && columns().fields().stream().allMatch(field -> isPlainly(field.type(), table.find(field.name())));
        } catch (UnreadableFileException noHiveType) {
            return false;
        }
    }

    private static boolean isPlainly(DataType stored, @Nullable Field wanted) {
        boolean bytes = stored.isText() || stored == Primitive.BINARY;
        return wanted != null
                && (stored.equals(wanted.type()) || (bytes && wanted.type().isText()));
    }

    /** Makes every reader from now on refuse text, dates and timestamps that these columns cannot hold. */
    public void checkValuesAgainst(StructType table) {
        leavesOf(table).forEach(match -> doubted.put(match.leaf().index(), match));
    }

    @Nullable
    ValueCheck valueCheck(FileColumn.Leaf leaf) {
        FileColumn.Match match = doubted.get(leaf.index());
        DataType type = match == null ? null : match.type();
        return match != null && type != null && Fit.isNarrowerThanParquet(type) ? new ValueCheck(match, type) : null;
    }

    /** Refuses a file that a rewrite as these columns would lose something of, or give another meaning. */
    public void requireRewritableAs(StructType table) {
        for (FileColumn.Match match : columns.leaves(table, "").toList()) {
            if (match.type() == null) {
                throw unreadable("it has column " + match.path() + ", which the table lacks; add it to the table");
            }
        }
        String zone = key("writer.time.zone");
        if (zone != null
                && !zone.matches("(Etc/)?(UTC|GMT|UCT|Z|Zulu|Universal)")
                && footer.schema.stream().anyMatch(leaf -> leaf.type == Type.INT96)) {
            throw unreadable("Hive reads its timestamps in " + zone
                    + " and other engines in UTC, so a rewrite would change them for one or the other");
        }
    }

    /**
     * Whether Hive shows its timestamps in the reader's own zone: INT96 from parquet-java with no zone named, as Spark
     * and Hive 2 write it, or INT64 that is marked as adjusted to UTC. Iceberg shifts none.
     */
    public boolean holdsInstants() {
        boolean int96Shifts = footer.isSetCreated_by()
                && footer.created_by.startsWith("parquet-mr")
                && key("writer.time.zone") == null;
        return ids == null
                && footer.schema.stream()
                        .anyMatch(leaf -> leaf.type == Type.INT96
                                ? int96Shifts
                                : leaf.isSetLogicalType()
                                        && leaf.logicalType.isSetTIMESTAMP()
                                        && leaf.logicalType.getTIMESTAMP().isAdjustedToUTC);
    }

    /** Whether its writer counts old days by the Julian calendar. */
    boolean hasHybridCalendar() {
        // Older versions of Hive and Spark say nothing, and knew no other calendar.
        String spark = requireNonNullElse(
                key("org.apache.spark.version"), key("org.apache.spark.sql.parquet.row.metadata") == null ? "" : "2.");
        String proleptic = key("writer.date.proleptic");
        return (proleptic == null ? footer.schema.get(0).name.equals("hive_schema") : proleptic.equals("false"))
                || key("org.apache.spark.legacyDateTime") != null
                || key("org.apache.spark.legacyINT96") != null
                || spark.startsWith("1.")
                || spark.startsWith("2.");
    }

    private @Nullable String key(String key) {
        for (KeyValue pair : requireNonNullElse(footer.key_value_metadata, List.<KeyValue>of())) {
            if (pair.key.equals(key)) {
                return requireNonNullElse(pair.value, "");
            }
        }
        return null;
    }

    public long length() {
        return length;
    }

    long metadataStart() {
        return metadataStart;
    }

    public boolean isByWeir() {
        return hasChecksums() || (footer.isSetCreated_by() && footer.created_by.startsWith("weir "));
    }

    boolean hasChecksums() {
        return checksums.length > 0;
    }

    /** @param part a chunk's index, or the number of chunks for the indexes that follow them */
    int checksum(int part) {
        return Words.getInt(checksums, part * Integer.BYTES);
    }

    public UnreadableFileException unreadable(String cause) {
        return new UnreadableFileException(name, new IOException(cause));
    }

    public UnreadableFileException damaged(String sign) {
        return unreadable("it is damaged: " + sign + "; restore it from a copy");
    }

    /** For work on bytes that have been fetched, so that any failure is the file's. */
    public <T> T parse(Task.Call<T> parse) {
        try {
            return parse.run();
        } catch (UnreadableFileException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new UnreadableFileException(name, e);
        }
    }

    /** A range of the file with no copy, if it is in memory. */
    @Nullable
    ByteBuffer cached(long position, long count) {
        if (position < 0 || count < 0 || position + count > length) {
            throw damaged("its footer points past its end");
        }
        long tailStart = length - tail.length;
        return position >= tailStart ? ByteBuffer.wrap(tail, (int) (position - tailStart), (int) count) : null;
    }

    byte[] bytes(long position, int count) throws IOException {
        ByteBuffer cached = cached(position, count);
        byte[] bytes = new byte[count];
        if (cached != null) {
            cached.get(bytes);
        } else {
            read(position, bytes, 0, count);
        }
        return bytes;
    }

    synchronized void read(long position, byte[] into, int offset, int count) throws IOException {
        stream.seek(position);
        stream.readFully(into, offset, count);
    }

    private void fetchTail(long bytes) throws IOException {
        tail = new byte[(int) bytes];
        read(length - bytes, tail, 0, tail.length);
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
