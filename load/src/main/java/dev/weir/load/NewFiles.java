package dev.weir.load;

import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.table.change.Inserter;
import dev.weir.table.change.LoadedFiles;
import dev.weir.table.change.WriteContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the files of a load that the table has not loaded before, and notes them for its commit. */
final class NewFiles {
    private static final Logger LOG = LoggerFactory.getLogger(NewFiles.class);

    private final LoadedFiles loaded;

    /** By {@linkplain Fingerprint#place place}. */
    private final Map<String, Sources.Found> chosen = new LinkedHashMap<>();

    NewFiles(
            WriteContext context,
            LoadedFiles loaded,
            List<String> paths,
            LoadOptions options,
            Map<String, @Nullable String> partition)
            throws IOException {
        boolean all = options.again() || options.overwrite();
        this.loaded = loaded;
        List<String> passed = new ArrayList<>();
        for (Sources.Found file : Sources.find(context.warehouse().stores(), paths)) {
            context.cancellation().check();
            String place = Fingerprint.placeOf(file, partition);
            Set<String> before = all ? Set.of() : loaded.startingWith(place);
            if (!before.isEmpty() && before.contains(Fingerprint.of(place, file).toString())) {
                passed.add(file.path());
            } else if (chosen.putIfAbsent(place, file) == null) {
                requireNotGrown(file, before);
            }
        }
        if (!passed.isEmpty()) {
            LOG.info(
                    "passed over {} already loaded, such as {}; weir load --again loads them all the same",
                    Text.count(passed.size(), "file"),
                    passed.get(0));
        }
    }

    List<Sources.Found> files() {
        return List.copyOf(chosen.values());
    }

    /** The files are noted after their rows, whose reading has given most of their checksums. */
    Inserter.Rows notedAfter(Inserter.Rows rows) {
        return router -> {
            rows.writeTo(router);
            for (Map.Entry<String, Sources.Found> file : chosen.entrySet()) {
                loaded.add(Fingerprint.of(file.getKey(), file.getValue()).toString());
            }
        };
    }

    private static void requireNotGrown(Sources.Found file, Set<String> before) throws IOException {
        for (String earlier : before) {
            if (Fingerprint.parse(earlier).isStartOf(file)) {
                throw new WeirException(
                        "cannot load " + file.path() + ": it has grown since it was loaded, so its first rows"
                                + " would be doubled; put the new rows in a file of their own, or pass --overwrite or --again");
            }
        }
        if (!before.isEmpty()) {
            LOG.info("{} has been replaced since it was loaded, and is loaded as a new file", file.path());
        }
    }
}
