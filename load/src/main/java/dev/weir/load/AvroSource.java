package dev.weir.load;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.Conventions;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.avro.AvroFormat;
import dev.weir.formats.registry.Framing;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleConsumer;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;

/** An Avro container. The library finds the records in its blocks, and the decoder that reads topics reads them. */
record AvroSource(Path local, Path schemaFile, FieldRules rules, DoubleConsumer reached) implements RowSource.Typed {
    @Override
    public StructType columns() throws IOException {
        try (DataFileReader<Object> reader = open()) {
            return format(reader).widen(StructType.EMPTY, Set.of(), List.of());
        }
    }

    @Override
    public void read(StructType columns, RowSource.Sink sink) throws IOException {
        try (DataFileReader<Object> reader = open()) {
            RecordRows rows = new RecordRows(format(reader), columns, Conventions.byFirstValue(), "record");
            long number = 0;
            long size = Files.size(local);
            while (reader.hasNext()) {
                reached.accept((double) reader.previousSync() / size);
                long count = reader.getBlockCount();
                ByteBuffer block = reader.nextBlock();
                byte[] bytes = new byte[block.remaining()];
                block.duplicate().get(bytes);
                ByteArrayInputStream in = new ByteArrayInputStream(bytes);
                Decoder decoder = DecoderFactory.get().directBinaryDecoder(in, null);
                for (long i = 0; i < count; i++) {
                    int start = bytes.length - in.available();
                    GenericDatumReader.skip(reader.getSchema(), decoder);
                    rows.fillNext(
                            Payload.of(ByteBuffer.wrap(bytes, start, bytes.length - in.available() - start), Map.of()),
                            ++number);
                    rows.batch.size++;
                    RowSource.flush(rows.batch, sink, false);
                }
            }
            // The library takes a block that is cut short for the end of the file.
            if (reader.previousSync() != size) {
                throw new WeirException("it is cut short after record " + number + "; copy it again");
            }
            RowSource.flush(rows.batch, sink, true);
        }
    }

    private DataFileReader<Object> open() throws IOException {
        return new DataFileReader<>(local.toFile(), new GenericDatumReader<>());
    }

    private RecordFormat format(DataFileReader<Object> reader) throws IOException {
        return AvroFormat.of(Files.writeString(schemaFile, reader.getSchema().toString()), null, Framing.BARE, rules);
    }
}
