package dev.weir.table.partition;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.text.Fit;
import dev.weir.columnar.text.TypeGuess;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Primitive;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A partition is named by its path under the table, such as {@code dt=2027-01-01/country=DE}, escaped as Hive does.
 * The one partition of an unpartitioned table is the empty path.
 */
public final class PartitionPath {
    /** Stands for null and, as in Hive, for the empty string. */
    public static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";

    /** No value is spelled so, since brackets are escaped. */
    private static final String UNPLACED = "=[earlier spec]";

    private static final Pattern SPECIAL = Pattern.compile("[\\p{Cntrl}\"#%'*/:=?\\\\{\\[\\]^]");
    private static final Pattern ESCAPED = Pattern.compile("%\\p{XDigit}{2}");
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final int MAX_DIRECTORY_NAME_BYTES = 255;
    private static final int MAX_METASTORE_NAME_BYTES = 767;

    private PartitionPath() {}

    /** A type under which each of a key's values is still spelled as its directory is: {@code month=01} stays text. */
    public static DataType typeOf(Stream<@Nullable String> directoryValues) {
        List<String> values = directoryValues.filter(Objects::nonNull).toList();
        TypeGuess guess = new TypeGuess();
        for (String value : values) {
            byte[] bytes = value.getBytes(UTF_8);
            if (value.equals("-0")
                    || !(guess.addIfNumber(bytes, 0, bytes.length) || guess.addIfTime(bytes, 0, bytes.length))) {
                guess.addText();
            }
        }
        DataType type = guess.type();
        if (type == Primitive.BIGINT
                && values.stream()
                        .mapToLong(Long::parseLong)
                        .allMatch(value -> Fit.integer(value, Fit.max(Primitive.INT)))) {
            return Primitive.INT;
        }
        return type == Primitive.BIGINT || type == Primitive.DATE ? type : Primitive.STRING;
    }

    /** @throws WeirException if a file system or the metastore could not hold the path */
    public static String of(List<String> names, List<? extends @Nullable String> values) {
        String path = "";
        for (int i = 0; i < names.size(); i++) {
            path = child(path, names.get(i), values.get(i));
        }
        return path;
    }

    static String child(String parent, String name, @Nullable String value) {
        if (NULL_VALUE.equals(value)) {
            throw new WeirException(
                    "partition " + name + " cannot have the value " + value + ", which Hive reads as null");
        }
        String segment = name + "=" + (value == null || value.isEmpty() ? NULL_VALUE : escape(value));
        String path = parent.isEmpty() ? segment : parent + "/" + segment;
        if (segment.getBytes(UTF_8).length > MAX_DIRECTORY_NAME_BYTES
                || path.getBytes(UTF_8).length > MAX_METASTORE_NAME_BYTES) {
            throw new WeirException("partition " + segment.substring(0, Math.min(60, segment.length()))
                    + "... is too long: a directory name holds " + MAX_DIRECTORY_NAME_BYTES
                    + " bytes and a partition's path " + MAX_METASTORE_NAME_BYTES
                    + "; partition by a shorter column, or by bucket(n, column)");
        }
        return path;
    }

    /** Where files are listed whose rows may belong to any partition. */
    public static String unplaced(List<String> names) {
        return names.stream().map(name -> name + UNPLACED).collect(Collectors.joining("/"));
    }

    public static boolean isUnplaced(String path) {
        return path.endsWith(UNPLACED);
    }

    /** The values in order, unescaped. */
    public static List<@Nullable String> values(String path) {
        List<@Nullable String> values = new ArrayList<>();
        if (!path.isEmpty()) {
            for (String segment : path.split("/")) {
                String value = unescape(segment.substring(segment.indexOf('=') + 1));
                values.add(value.equals(NULL_VALUE) ? null : value);
            }
        }
        return values;
    }

    public static String escape(String value) {
        return SPECIAL.matcher(value)
                .replaceAll(
                        special -> "%" + HEX.toHexDigits((byte) special.group().charAt(0)));
    }

    public static String unescape(String text) {
        return ESCAPED.matcher(text).replaceAll(code -> {
            int character = HexFormat.fromHexDigits(code.group(), 1, 3);
            return Matcher.quoteReplacement(Character.toString(character));
        });
    }

    /** One of {@link JavaValues} as Hive casts it to a string. */
    public static String spell(@Nullable Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.stripTrailingZeros().toPlainString();
        }
        if (value instanceof Instant instant) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME
                    .format(instant.atOffset(ZoneOffset.UTC))
                    .replace('T', ' ');
        }
        return String.valueOf(value);
    }

    /** For messages. */
    public static String describe(String path) {
        return path.isEmpty() ? "(unpartitioned)" : path;
    }

    /** Joins the parts of a location that are not empty. */
    public static String join(String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining("/"));
    }
}
