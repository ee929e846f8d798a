package dev.weir.table;

import java.io.IOException;
import java.util.List;
import java.util.Set;

/** The commits that a table still has on record, up to one moment. It does not know whose files are still kept. */
public interface Timeline {
    /** Oldest first. Those of an earlier table of the name may be among them. */
    List<Commit> commits();

    /** The table at that moment, on which a change can be built. */
    TableView latest() throws IOException;

    /** The table as a commit left it, for reading. */
    TableView after(Commit commit) throws IOException;

    /** Like {@link #after}, but with only the files that an append added, and at a cost that does not grow with the table. */
    TableView appendedBy(Commit commit) throws IOException;

    /** Those whose files or rows the commit changed. */
    Set<String> partitions(Commit commit) throws IOException;
}
