package dev.weir.dialect.function;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.CharType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An expression's type.
 *
 * @param dataType set for {@link Kind#KNOWN} alone
 * @param foreign DuckDB's name for an {@link Kind#UNKNOWN} type, such as JSON, or empty if not even that is known
 */
public record SqlType(Kind kind, @Nullable DataType dataType, String foreign) {
    public enum Kind {
        KNOWN,
        /** The literal NULL, which fits every type. */
        NULL,
        INTERVAL,
        /** A type that only DuckDB has, or that only DuckDB will work out. */
        UNKNOWN
    }

    public static final SqlType NULL = new SqlType(Kind.NULL, null, "");
    public static final SqlType INTERVAL = new SqlType(Kind.INTERVAL, null, "");
    public static final SqlType UNKNOWN = new SqlType(Kind.UNKNOWN, null, "");
    public static final SqlType BOOLEAN = of(Primitive.BOOLEAN);
    public static final SqlType TINYINT = of(Primitive.TINYINT);
    public static final SqlType SMALLINT = of(Primitive.SMALLINT);
    public static final SqlType INT = of(Primitive.INT);
    public static final SqlType BIGINT = of(Primitive.BIGINT);
    public static final SqlType FLOAT = of(Primitive.FLOAT);
    public static final SqlType DOUBLE = of(Primitive.DOUBLE);
    public static final SqlType DATE = of(Primitive.DATE);
    public static final SqlType TIMESTAMP = of(Primitive.TIMESTAMP);
    public static final SqlType STRING = of(Primitive.STRING);
    public static final SqlType BINARY = of(Primitive.BINARY);

    public static SqlType of(DataType type) {
        return new SqlType(Kind.KNOWN, type, "");
    }

    /** Known only where Hive has exactly that type. */
    public static SqlType ofDuckDb(String name) {
        if (name.equals("\"NULL\"")) {
            return NULL;
        }
        if (name.equals("INTERVAL")) {
            return INTERVAL;
        }
        SqlType foreign = new SqlType(Kind.UNKNOWN, null, name);
        DataType nearest = foreign.nearest();
        return nearest != null && plain(DuckSql.type(nearest)).equals(plain(name)) ? of(nearest) : foreign;
    }

    private static String plain(String name) {
        return name.toUpperCase(Locale.ROOT).replace("\"", "").replace("INTEGER", "INT");
    }

    /** The Hive type that holds this type's values, if there is one. */
    @Nullable
    DataType nearest() {
        try {
            return foreign.isEmpty() ? dataType : DuckSql.hiveType(foreign);
        } catch (WeirException e) {
            return null;
        }
    }

    /** The type in DuckDB's spelling, or empty if it has none. */
    public String duckDb() {
        return dataType != null ? DuckSql.type(dataType) : kind == Kind.INTERVAL ? "INTERVAL" : foreign;
    }

    boolean is(DataType type) {
        return type.equals(dataType);
    }

    boolean isNull() {
        return kind == Kind.NULL;
    }

    boolean isInteger() {
        return dataType != null && dataType.isInteger();
    }

    boolean isDecimal() {
        return dataType instanceof DecimalType;
    }

    boolean isFloating() {
        return dataType != null && dataType.isFloating();
    }

    boolean isNumber() {
        return isInteger() || isDecimal() || isFloating();
    }

    boolean isText() {
        return dataType != null && dataType.isText();
    }

    boolean isChar() {
        return dataType instanceof CharType text && !text.varying();
    }

    boolean isDateTime() {
        return dataType == Primitive.DATE || dataType == Primitive.TIMESTAMP;
    }

    @Override
    public String toString() {
        return dataType != null
                ? dataType.toString()
                : (foreign.isEmpty() ? kind.name() : foreign).toLowerCase(Locale.ROOT);
    }
}
