package dev.weir.sql.engine;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.TableView;
import dev.weir.table.change.UnplacedFiles;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.partition.Partitioner;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A local copy of an {@linkplain UnplacedFiles unplaced file}, row for row, in which {@link #PLACE} says which of the partitions each
 * row belongs to.
 */
record PlacedCopy(Path local, StructType columns, List<String> partitions) {
    static final String PLACE = "weir_place";

    /** @param wanted the data columns that the query reads */
    static PlacedCopy of(TableView view, DataFile file, StructType wanted, Engine engine) throws IOException {
        TableDefinition definition = view.definition();
        Set<String> unread = new HashSet<>(definition.columns().names());
        wanted.names().forEach(unread::remove);
        definition.partitionBy().forEach(key -> unread.remove(key.columnPath().get(0)));
        Field place = new Field(PLACE, Primitive.INT);
        StructType read = definition.columns().without(unread).with(place);
        StructType written = definition.dataColumns().without(unread).with(place);
        Partitioner partitioner = new Partitioner(definition);
        Map<String, Integer> places = new LinkedHashMap<>();
        Path local = engine.newCopyOf(file.name());
        try (ParquetFile input = UnplacedFiles.open(view, file);
                BufferPool pool = new BufferPool(
                        engine.budget(), written, WriteOptions.DEFAULT.withFileBytes(Long.MAX_VALUE / 2))) {
            FileSeries series = new FileSeries(pool, copy -> {
                try (OutputStream out =
                        new BufferedOutputStream(Files.newOutputStream(local, StandardOpenOption.CREATE_NEW))) {
                    copy.writeTo(out);
                }
            });
            UnplacedFiles.read(view, file, input, read, batch -> {
                for (Partitioner.Group group : partitioner.split(batch)) {
                    if (group.refusal() != null) {
                        throw new WeirException(group.refusal());
                    }
                    int number = places.computeIfAbsent(group.partition(), first -> places.size());
                    for (int i = group.from(); i < group.to(); i++) {
                        ((LeafVector) batch.vectors[read.size() - 1]).set(group.rows()[i], number);
                    }
                }
                series.append(batch.select(written));
            });
            series.endFile();
        }
        return new PlacedCopy(local, written, List.copyOf(places.keySet()));
    }
}
