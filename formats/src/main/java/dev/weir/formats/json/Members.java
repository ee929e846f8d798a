package dev.weir.formats.json;

import dev.weir.formats.BadRecordException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the names and values of one object lie in its record. */
final class Members {
    private static final int STRIDE = 3;
    private static final int MAX_INNER = 8;
    /** In place of the length of a name that cannot be compared as it stands. */
    private static final int ODD = -1;

    /** For each member: its name's opening quote, the name's length, and its value. */
    private int[] places = new int[16 * STRIDE];

    private int size;

    /** By member, those of a value that is an object too, so that it is not scanned again. */
    private @Nullable Members @Nullable [] inner;

    /** Steps past the value here. It has no members unless it is an object. */
    static Members scan(JsonCursor in) throws BadRecordException {
        return scan(in, true);
    }

    private static Members scan(JsonCursor in, boolean outermost) throws BadRecordException {
        Members members = new Members();
        if (in.bytes[in.at] != '{') {
            in.skipValue();
            return members;
        }
        for (boolean more = in.enter('}'); more; more = in.next('}')) {
            int name = in.at;
            int odd = in.oddCharacters;
            in.skipText();
            int length = odd == in.oddCharacters ? in.at - name - 2 : ODD;
            in.colon();
            members.add(name, length, in.at);
            if (outermost && in.bytes[in.at] == '{' && members.size() <= MAX_INNER) {
                members.addInner(scan(in, false));
            } else {
                in.skipValue();
            }
        }
        return members;
    }

    private void add(int name, int length, int value) {
        if (size == places.length) {
            places = Arrays.copyOf(places, 2 * size);
        }
        places[size++] = name;
        places[size++] = length;
        places[size++] = value;
    }

    private void addInner(Members members) {
        inner = inner == null ? new Members[MAX_INNER] : inner;
        inner[size() - 1] = members;
    }

    /** Those of the value that starts here, if they are known. */
    @Nullable
    Members inside(int value) {
        for (int i = 0; inner != null && i < Math.min(size(), MAX_INNER); i++) {
            if (places[i * STRIDE + 2] == value) {
                return inner[i];
            }
        }
        return null;
    }

    /** Where the member's value starts, or -1. */
    int find(JsonCursor in, String name) throws BadRecordException {
        for (int i = 0; i < size; i += STRIDE) {
            int length = places[i + 1];
            if (length == ODD ? name(in, i).equals(name) : length == name.length() && isAt(in, places[i] + 1, name)) {
                return places[i + 2];
            }
        }
        return -1;
    }

    int size() {
        return size / STRIDE;
    }

    List<String> names(JsonCursor in) throws BadRecordException {
        List<String> names = new ArrayList<>();
        for (int i = 0; i < size; i += STRIDE) {
            names.add(name(in, i));
        }
        return names;
    }

    private String name(JsonCursor in, int member) throws BadRecordException {
        in.at = places[member];
        return in.string();
    }

    private static boolean isAt(JsonCursor in, int from, String name) {
        for (int i = 0; i < name.length(); i++) {
            if (in.bytes[from + i] != name.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
