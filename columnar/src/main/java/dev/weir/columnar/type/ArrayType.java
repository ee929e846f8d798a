package dev.weir.columnar.type;

public record ArrayType(DataType element) implements DataType {
    @Override
    public int leafCount() {
        return element.leafCount();
    }

    @Override
    public String toString() {
        return "array<" + element + ">";
    }
}
