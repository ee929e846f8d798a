package dev.weir.sync.verify;

import dev.weir.base.Parallel;
import dev.weir.columnar.read.FileCheck;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.read.UnreadableFileException;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import org.jspecify.annotations.Nullable;

/** What is wrong with a table's live files themselves. */
public final class FileFaults {
    private FileFaults() {}

    /** For a table whose readers follow its own list of files: each must be there, as it is listed. */
    public static Verdict inFooters(Table table) throws IOException {
        table.requirePlain();
        TableView view = TableView.latest(table);
        Set<String> faults = new ConcurrentSkipListSet<>();
        Parallel.forEach(view.files(), 8, file -> {
            String fault = of(table.store(), file.name(), table.store().stat(file.name()), file, "its manifest");
            if (fault != null) {
                faults.add(fault);
            }
        });
        return Verdict.of(view, 0, List.copyOf(faults));
    }

    /** Reads every page, and names each damaged file. */
    public static Set<String> inPages(Table table) throws IOException {
        TableView view = TableView.latest(table);
        Set<String> faults = new ConcurrentSkipListSet<>();
        Parallel.forEach(view.files(), Runtime.getRuntime().availableProcessors(), file -> {
            try (ParquetFile parquet = view.open(file)) {
                FileCheck.whole(parquet);
            } catch (UnreadableFileException e) {
                faults.add(PartitionPath.describe(file.partition()) + ": " + e.getMessage());
            } catch (CommitRefusedException | FileNotFoundException | NoSuchFileException e) {
                // A rewrite has retired it meanwhile, or else the verdict has it as missing.
            }
        });
        return faults;
    }

    /** Null if what was found at the path is the file that the list has. */
    static @Nullable String of(Store store, String path, @Nullable FileInfo found, DataFile file, String list)
            throws IOException {
        if (found == null) {
            return path + " is missing";
        }
        if (found.bytes() != file.bytes()) {
            return path + " has " + found.bytes() + " bytes, and " + list + " says " + file.bytes();
        }
        try (ParquetFile footer = store.footer(path)) {
            return footer.rows() == file.rows()
                    ? null
                    : path + " has " + footer.rows() + " rows, and " + list + " says " + file.rows();
        } catch (UnreadableFileException e) {
            return e.getMessage();
        } catch (FileNotFoundException | NoSuchFileException e) {
            return path + " is missing";
        }
    }
}
