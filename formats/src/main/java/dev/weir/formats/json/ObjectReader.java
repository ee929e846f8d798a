package dev.weir.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.text.Utf8;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.schema.ColumnMatcher;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.formats.schema.Target;
import java.util.IdentityHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads an object into a row or a struct. It guesses the text between two values from the earlier one's name, which costs
 * two words to confirm, and looks the name up in a hash table when the guess is wrong.
 */
final class ObjectReader extends ValueReader {
    /** Names without a column come from the records, so only so many, and so long, are remembered. */
    private static final int MAX_SPARE_NAMES = 4_096;

    private static final int MAX_SPARE_NAME_BYTES = 256;

    private static final long MIX = 0x9E3779B97F4A7C15L;

    private static final ValueReader SKIP = new ValueReader() {
        @Override
        void read(JsonCursor in, int position) throws BadRecordException {
            in.skipValue();
        }
    };

    private final Target target;
    private final @Nullable Vector struct;
    private final @Nullable ConnectSchema schema;
    private final Unplaced unplaced;
    /** Stands before the first member. */
    private final Member opening = new Member("", SKIP, null);
    /** The first name to lead to each column. */
    private final IdentityHashMap<Vector, Member> owners = new IdentityHashMap<>();

    private @Nullable Member[] table = new Member[16];
    private int known;

    ObjectReader(Target target, @Nullable ConnectSchema schema, Unplaced unplaced) {
        this.schema = schema;
        this.target = target;
        this.struct = target.structVector();
        this.unplaced = unplaced;
    }

    @Override
    void read(JsonCursor in, int position) throws BadRecordException {
        if (in.peek() != '{') {
            throw in.misfit(target, "it is not an object");
        }
        if (struct != null) {
            struct.present[position] = true;
        }
        int start = in.at;
        in.open();
        for (Member member = opening; ; ) {
            if (member.skipLink(in)) {
                member = member.successor;
            } else {
                int from = in.at;
                if (!(in.at == start + 1 ? in.first('}') : in.next('}'))) {
                    return;
                }
                member = lookUp(in, member, from);
            }
            if (member.vector != null && member.vector.present[position]) {
                filledAlready(in, member, start);
            } else if (!in.skipNull()) {
                member.reader.read(in, position);
            }
        }
    }

    private Member lookUp(JsonCursor in, Member previous, int previousEnd) throws BadRecordException {
        byte[] name = in.bytes;
        int from = in.at + 1;
        int length = in.shortTextLength();
        if (length >= 0) {
            in.at = from + length + 1;
        } else {
            length = in.text();
            name = in.scratch.bytes;
            from = 0;
        }
        Member member = table[slot(name, from, length)];
        if (member == null) {
            member = meet(new String(name, from, length, UTF_8));
            in.colon();
        } else {
            in.colon();
            previous.link(member, in, previousEnd);
        }
        return member;
    }

    /** The first two words take no branch, which names in no order would make unpredictable. */
    private int slot(byte[] name, int from, int length) {
        long hash = (Member.word(name, from, length, 0) * MIX + Member.word(name, from, length, Long.BYTES)) * MIX;
        for (int i = 2 * Long.BYTES; i < length; i += Long.BYTES) {
            hash = (hash ^ (hash >>> 29) ^ Member.word(name, from, length, i)) * MIX;
        }
        int mask = table.length - 1;
        int slot = (int) (hash >>> Long.numberOfLeadingZeros(mask));
        for (Member other = table[slot]; other != null && !other.isNamed(name, from, length); other = table[slot]) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private Member meet(String name) {
        Target column = target.field(name);
        Member member;
        if (column != null) {
            Member owner = owners.get(column.vector());
            member = new Member(name, owner == null ? readerOf(name, column) : owner.reader, column.vector());
            owners.putIfAbsent(column.vector(), member);
        } else {
            boolean wanted = target.find(name) == ColumnMatcher.MISSING;
            member = new Member(name, wanted ? readerOf(name, null) : SKIP, null);
        }
        if (known < owners.size() + MAX_SPARE_NAMES && (column != null || member.length <= MAX_SPARE_NAME_BYTES)) {
            remember(member);
        }
        return member;
    }

    private ValueReader readerOf(String name, @Nullable Target column) {
        ValueReader reader = column == null
                ? unplaced.reader(target.scope().child(name))
                : of(column, schema == null ? null : schema.fields.get(name), unplaced);
        Consumer<String> unchanged = target.unchanged();
        if (unchanged == null) {
            return schema == null ? reader : JsonPlaceholder.before(reader, () -> {});
        }
        // With no column yet, the value may be in a dead letter, whose replay will make one.
        String path = column == null ? ColumnNames.legal(name) : column.path();
        return JsonPlaceholder.before(reader, () -> unchanged.accept(path));
    }

    private void remember(Member member) {
        if (++known > table.length / 8) {
            @Nullable Member[] old = table;
            table = new Member[old.length * 2];
            for (Member each : old) {
                if (each != null) {
                    table[slot(each.name, 0, each.length)] = each;
                }
            }
        }
        table[slot(member.name, 0, member.length)] = member;
    }

    /** Either the name is repeated, or two spellings lead to one declared column and need a column each. */
    private void filledAlready(JsonCursor in, Member member, int objectStart) throws BadRecordException {
        int value = in.at;
        boolean repeated = false;
        for (in.at = objectStart + 1; !repeated; in.next('}')) {
            in.peek();
            int length = in.text();
            boolean same = member.isNamed(in.scratch.bytes, 0, length);
            in.colon();
            if (in.at == value) {
                break;
            }
            repeated = same;
            in.skipValue();
        }
        if (repeated) {
            throw new BadRecordException(
                    BadRecordException.Kind.VALUE,
                    "field " + target.scope().path(Utf8.excerpt(member.name, 0, member.length))
                            + " appears twice in one object");
        }
        if (!in.skipNull()) {
            unplaced.reader(target.scope().child(new String(member.name, 0, member.length, UTF_8)))
                    .read(in, 0);
        }
    }
}
