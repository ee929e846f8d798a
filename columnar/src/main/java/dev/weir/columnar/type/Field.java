package dev.weir.columnar.type;

/**
 * A column, or a field of a struct. Every field may be null.
 *
 * @param name the lower-case Hive name
 * @param source what the records that feed it call it; it is kept so that a name, once given, never changes hands
 */
public record Field(String name, DataType type, String source) {
    public Field(String name, DataType type) {
        this(name, type, name);
    }

    public Field withType(DataType newType) {
        return new Field(name, newType, source);
    }

    @Override
    public String toString() {
        return name + ":" + type;
    }

    /** Whether a person chose this column. One that Weir made for a record's field has its source in double quotes. */
    public boolean isDeclared() {
        return !source.startsWith("\"");
    }

    /** Its source without quotes. */
    public String spelling() {
        return isDeclared() ? source : source.substring(1, source.length() - 1);
    }
}
