package dev.weir.columnar.type;

/** A Hive type. {@code toString} gives the metastore's spelling, which {@link #parse} reads back. */
public sealed interface DataType permits Primitive, DecimalType, CharType, ArrayType, MapType, StructType {
    /** @throws dev.weir.base.WeirException if the text is not a Hive type */
    static DataType parse(String text) {
        return new TypeParser(text).parse();
    }

    /** The number of Parquet columns that hold a value of this type. */
    default int leafCount() {
        return 1;
    }

    default boolean isNested() {
        return this instanceof ArrayType || this instanceof MapType || this instanceof StructType;
    }

    default boolean isInteger() {
        return false;
    }

    default boolean isFloating() {
        return this == Primitive.FLOAT || this == Primitive.DOUBLE;
    }

    default boolean isText() {
        return this == Primitive.STRING || this instanceof CharType;
    }

    /** Whether a vector keeps this type's values in its heap rather than in its longs. */
    default boolean isBytes() {
        return isText() || this == Primitive.BINARY || (this instanceof DecimalType decimal && !decimal.fitsLong());
    }
}
