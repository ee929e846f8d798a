package dev.weir.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class MetastoreServerTest {
    @Test
    void databasesOutliveARestartAndS3IsOff(@TempDir Path directory) throws Exception {
        try (MetastoreServer server = MetastoreServer.start(directory.resolve("with space"))) {
            try (TSocket socket = new TSocket(Loopback.HOST, server.port())) {
                socket.open();
                var client = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
                client.create_database(new Database("shop", "", "file:" + directory.resolve("shop.db"), Map.of()));
                assertThatThrownBy(() -> client.create_database(new Database("far", "", "s3a://bucket/far", Map.of())))
                        .hasMessageContaining("has no S3 endpoint");
            }

            server.restart();

            try (TSocket socket = new TSocket(Loopback.HOST, server.port())) {
                socket.open();
                assertThat(new ThriftHiveMetastore.Client(new TBinaryProtocol(socket)).get_all_databases())
                        .containsExactly("default", "shop");
            }
        }
    }
}
