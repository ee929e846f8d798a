package dev.weir.benchmarks.peer;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;

public final class ReferenceParquet {
    private ReferenceParquet() {}

    /** parquet-avro with its defaults, Snappy and standard lists. */
    public static ParquetWriter<GenericRecord> writer(Path file, Schema schema) throws IOException {
        Files.createDirectories(requireNonNull(file.getParent()));
        Configuration conf = new Configuration(false);
        conf.setBoolean("parquet.avro.write-old-list-structure", false);
        return AvroParquetWriter.<GenericRecord>builder(new LocalOutputFile(file))
                .withSchema(schema)
                .withDataModel(GenericData.get())
                .withConf(conf)
                .withCompressionCodec(CompressionCodecName.SNAPPY)
                .withRowGroupSize(256L << 20)
                .build();
    }
}
