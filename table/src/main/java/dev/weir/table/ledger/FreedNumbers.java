package dev.weir.table.ledger;

import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Up to which number entries may have been deleted. Whatever lies at such a number proves nothing: a frozen writer may
 * have created it afterwards.
 *
 * <p>The highest mark says so. Lower marks are deleted before any entry is, and no name is used twice. So as long as a
 * mark that was once the highest is still there, it is still right, and one request tells.
 */
final class FreedNumbers {
    private static final Pattern MARK = Pattern.compile("\\d{1,18}-\\p{XDigit}{16}");

    private final Store store;
    private final String directory;
    private final Environment environment;
    private volatile @Nullable String highest;

    FreedNumbers(Store store, String ledger, Environment environment) {
        this.store = store;
        this.directory = ledger + "/freed";
        this.environment = environment;
    }

    long through() throws IOException {
        String mark = highest;
        if (mark == null || store.stat(directory + "/" + mark) == null) {
            // A listing that a trim overtakes can miss both the old mark and the new.
            List<String> marks = list();
            for (List<String> again = list(); !again.equals(marks); again = list()) {
                marks = again;
            }
            mark = marks.stream()
                    .max(Comparator.comparingLong(FreedNumbers::number))
                    .orElse(null);
            highest = mark;
        }
        return mark == null ? 0 : number(mark);
    }

    /** Once it has returned, the entries up to this number may be deleted. */
    void raiseTo(long version) throws IOException {
        store.put(directory + "/" + version + "-" + environment.uniqueId(), new byte[0]);
        List<String> marks = list();
        long top = marks.stream().mapToLong(FreedNumbers::number).max().orElse(0);
        for (String mark : marks) {
            if (number(mark) < top) {
                store.delete(directory + "/" + mark);
            }
        }
    }

    private List<String> list() throws IOException {
        return store.list(directory).stream()
                .map(FileInfo::name)
                .filter(MARK.asMatchPredicate())
                .toList();
    }

    private static long number(String mark) {
        return Long.parseLong(mark.substring(0, mark.indexOf('-')));
    }
}
