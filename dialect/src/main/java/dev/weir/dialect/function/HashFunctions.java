package dev.weir.dialect.function;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import dev.weir.dialect.function.value.StringBytes;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDateTime;
import java.time.temporal.JulianFields;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.MurmurHash2;

final class HashFunctions {
    /** Impala starts its 64-bit FNV from the 32-bit offset. */
    private static final long FNV_SEED = 0x811C9DC5L;

    private static final long FNV_PRIME = 0x100000001B3L;
    private static final List<Long> SHA2_LENGTHS = List.of(224L, 256L, 384L, 512L);

    private HashFunctions() {}

    static void addTo(FunctionTable table) {
        table.page("Hash");
        table.rule(
                "fnv_hash(any) bigint; Hashes the value's bytes, so its type matters",
                call -> hash(call, HashFunctions::fnv));
        table.rule("murmur_hash(any) bigint", call -> hash(call, bytes -> MurmurHash2.hash64(bytes, bytes.length, 0)));
        table.sql("md5(string) string", "md5($1)");
        table.sql("sha1(string) string", "sha1($1)");
        table.rule(
                "sha2(string, int) string",
                call -> call.isPositive(1) && call.integer(1) == 256
                        ? call.sql("sha256($1)")
                        : call.java(row -> sha2(row.text(0), row.integer(1))));
    }

    private static String sha2(String text, long bits) {
        if (!SHA2_LENGTHS.contains(bits)) {
            throw new WeirException("sha2 takes a length of " + SHA2_LENGTHS + ", not " + bits);
        }
        return new DigestUtils("SHA-" + bits).digestAsHex(text);
    }

    private static Typed hash(Invocation call, ToLongFunction<byte[]> hash) {
        Typed value = call.get(0);
        SqlType written = value.type();
        DataType type = written.isText() || written.isNull()
                ? Primitive.STRING
                : written.is(Primitive.BOOLEAN) ? Primitive.TINYINT : written.dataType();
        if (type == null || type.isNested()) {
            throw new WeirException(call.call().name() + " does not take " + written + "; CAST it to a plain type");
        }
        // DuckDB hands Java no binary.
        boolean binary = type == Primitive.BINARY;
        Typed argument = binary
                ? Template.fill(SqlType.STRING, "hex($1)", value)
                : call.functions().cast(value, type);
        return call.java(
                call.call().name() + (binary ? "_hex" : ""),
                SqlType.BIGINT,
                List.of(argument),
                row -> hash.applyAsLong(inMemory(row, type)));
    }

    /** The value as Impala lays it out on a little-endian machine. */
    private static byte[] inMemory(JavaFunctions.Row row, DataType type) {
        if (type.isText() || type == Primitive.BINARY) {
            return type.isText()
                    ? StringBytes.bytes(row.text(0))
                    : HexFormat.of().parseHex(row.text(0));
        }
        ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        if (type instanceof DecimalType decimal) {
            BigInteger unscaled = row.decimal(0).setScale(decimal.scale()).unscaledValue();
            bytes.putLong(unscaled.longValue())
                    .putLong(unscaled.shiftRight(Long.SIZE).longValue());
            return Arrays.copyOf(bytes.array(), decimal.precision() <= 9 ? 4 : decimal.fitsLong() ? 8 : 16);
        }
        switch ((Primitive) type) {
            case FLOAT -> bytes.putFloat((float) row.real(0));
            case DOUBLE -> bytes.putDouble(row.real(0));
            case DATE -> bytes.putInt((int) row.date(0).toEpochDay());
            case TIMESTAMP -> {
                LocalDateTime time = row.timestamp(0);
                bytes.putLong(time.toLocalTime().toNanoOfDay()).putInt((int) time.getLong(JulianFields.JULIAN_DAY));
            }
            default -> bytes.putLong(row.integer(0)).position(row.bits(0) / Byte.SIZE);
        }
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    private static long fnv(byte[] bytes) {
        long hash = FNV_SEED;
        for (byte next : bytes) {
            hash = (hash ^ (next & 0xFF)) * FNV_PRIME;
        }
        return hash;
    }
}
