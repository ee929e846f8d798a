package dev.weir.cli.mirror;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.base.WeirException;
import dev.weir.cli.config.Binding;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.store.FileInfo;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One file for each table that an open entry gave. It is made before the table's first commit, so all workers
 * agree on its topic and key, and other commands know them without Kafka.
 */
record Bindings(Warehouse warehouse) {
    private static final String SUFFIX = ".json";
    private static final ObjectMapper JSON = new ObjectMapper()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

    List<TableName> names() throws IOException {
        return warehouse.store().list(directory()).stream()
                .map(FileInfo::name)
                .map(file -> file.split("\\."))
                .filter(parts -> parts.length == 3 && SUFFIX.equals("." + parts[2]))
                .filter(parts -> TableName.isLegal(parts[0]) && TableName.isLegal(parts[1]))
                .map(parts -> new TableName(parts[0], parts[1]))
                .toList();
    }

    @Nullable
    Binding read(TableName name) throws IOException {
        byte[] bytes = warehouse.store().read(path(name));
        try {
            return bytes == null ? null : JSON.readValue(bytes, Binding.class);
        } catch (IOException e) {
            throw new WeirException(path(name) + " is damaged; delete it, and a worker writes it again", e);
        }
    }

    /** Returns this one, or the one that another worker made first. */
    Binding create(TableName name, Binding binding) throws IOException {
        return warehouse.store().createIfAbsent(path(name), JSON.writeValueAsBytes(binding))
                ? binding
                : requireNonNull(read(name));
    }

    void replace(TableName name, Binding binding) throws IOException {
        warehouse.store().put(path(name), JSON.writeValueAsBytes(binding));
    }

    private String path(TableName name) {
        return directory() + "/" + name + SUFFIX;
    }

    private String directory() {
        return warehouse.root() + "/_weir/topics";
    }
}
