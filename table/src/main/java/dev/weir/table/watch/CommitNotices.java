package dev.weir.table.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.WeirException;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.store.FileInfo;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Workers post the versions of their tables, so that a service finds the commits of any number of tables with one
 * listing. A notice is only a hint: one that is lost leaves the commit to the table's next turn.
 */
public final class CommitNotices {
    /** Workers that draw one slot overwrite each other, and no file is ever left to clean up. */
    private static final int SLOTS = 64;

    private static final Pattern LINE = Pattern.compile("(?m)^([a-z0-9]\\w{0,127}\\.[a-z0-9]\\w{0,127}) (\\d{1,18})$");

    private final Warehouse warehouse;
    private final int slot = ThreadLocalRandom.current().nextInt(SLOTS);
    private final Map<String, String> readStamps = new HashMap<>();
    private long postedVersions;

    public CommitNotices(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    /** Writes nothing unless this process has seen a commit since the last time. */
    public synchronized void post() {
        long versions =
                warehouse.known().stream().mapToLong(warehouse::lastSeenVersion).sum();
        if (versions == postedVersions) {
            return;
        }
        StringBuilder notice = new StringBuilder();
        warehouse.known().forEach(name -> notice.append(name + " " + warehouse.lastSeenVersion(name) + "\n"));
        try {
            warehouse.store().put(directory() + "/" + slot, notice.toString().getBytes(UTF_8));
            postedVersions = versions;
        } catch (IOException | WeirException e) {
            LoggerFactory.getLogger(CommitNotices.class).debug("could not post the notice of commits", e);
        }
    }

    /** The tables for which a new notice has a commit that this process has not seen. */
    public Set<TableName> collect() throws IOException {
        Set<TableName> ahead = new HashSet<>();
        for (FileInfo file : warehouse.store().list(directory())) {
            boolean isNew = file.name().matches("\\d+") && !file.stamp().equals(readStamps.get(file.name()));
            byte[] notice = isNew ? warehouse.store().read(directory() + "/" + file.name()) : null;
            if (notice != null) {
                LINE.matcher(new String(notice, UTF_8)).results().forEach(line -> {
                    TableName name = TableName.parse(line.group(1));
                    if (Long.parseLong(line.group(2)) > warehouse.lastSeenVersion(name)) {
                        ahead.add(name);
                    }
                });
                readStamps.put(file.name(), file.stamp());
            }
        }
        return ahead;
    }

    private String directory() {
        return warehouse.root() + "/_weir/notices";
    }
}
