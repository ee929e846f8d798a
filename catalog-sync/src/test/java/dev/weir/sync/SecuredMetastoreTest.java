package dev.weir.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.sandbox.Loopback;
import dev.weir.table.Warehouse;
import dev.weir.table.ledger.Environment;
import dev.weir.table.store.Stores;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One real server that demands both TLS and Kerberos, with a real KDC. */
class SecuredMetastoreTest {
    private static final String PASSWORD = "store-secret";

    @TempDir
    static Path home;

    private static SimpleKdcServer kdc;
    private static MetastoreRig server;

    @BeforeAll
    static void start() throws Exception {
        kdc = new SimpleKdcServer();
        kdc.setWorkDir(home.toFile());
        kdc.setKdcHost(Loopback.HOST);
        kdc.setKdcRealm("WEIR.TEST");
        kdc.setKdcTcpPort(Loopback.freePort());
        kdc.setAllowUdp(false);
        kdc.init();
        kdc.start();
        kdc.createAndExportPrincipals(home.resolve("hive.keytab").toFile(), "hive/localhost@WEIR.TEST");
        kdc.createAndExportPrincipals(home.resolve("weir.keytab").toFile(), "weir@WEIR.TEST");
        keyStore("server.p12");
        keyStore("other.p12");
        server = new MetastoreRig(
                "metastore4",
                home,
                Map.of(
                        "hadoop.security.authentication",
                        "kerberos",
                        "metastore.sasl.enabled",
                        "true",
                        "metastore.kerberos.principal",
                        "hive/localhost@WEIR.TEST",
                        "metastore.kerberos.keytab.file",
                        home.resolve("hive.keytab").toString(),
                        "hadoop.rpc.protection",
                        "privacy",
                        "metastore.use.SSL",
                        "true",
                        "metastore.keystore.path",
                        home.resolve("server.p12").toString(),
                        "metastore.keystore.password",
                        PASSWORD),
                "-Djava.security.krb5.conf=" + System.getProperty("java.security.krb5.conf"));
    }

    private static void keyStore(String name) throws Exception {
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=metastore",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        home.resolve(name).toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
    }

    @AfterAll
    static void stop() throws Exception {
        server.close();
        kdc.stop();
        System.clearProperty("java.security.krb5.conf");
    }

    private static CatalogSync sync(Warehouse warehouse, String host, Map<String, String> changes) {
        Map<String, String> properties = new HashMap<>(Map.of(
                "hive.metastore.use.SSL",
                "true",
                "truststore.path",
                home.resolve("server.p12").toString(),
                "truststore.password",
                PASSWORD,
                "kerberos.principal",
                "hive/localhost@WEIR.TEST",
                "client.principal",
                "weir@WEIR.TEST",
                "client.keytab",
                home.resolve("weir.keytab").toString()));
        properties.putAll(changes);
        return new CatalogSync(
                warehouse,
                new MetastoreSettings(
                        List.of(URI.create("thrift://" + host + ":" + server.port)), Duration.ofHours(1), properties),
                new SimpleMeterRegistry());
    }

    private static Warehouse warehouse() {
        return new Warehouse(Stores.of(Map.of()), home.resolve("warehouse").toString(), Environment.system());
    }

    @Test
    void syncsWithAKeytabOverTls() throws Exception {
        Writer writer = Writer.create(warehouse(), "secure.t", "id:bigint,p:string", "p");
        writer.append("p=a", 0, 3);
        try (CatalogSync sync = sync(warehouse(), Loopback.HOST, Map.of())) {
            sync.pass();
            assertThat(sync.verify(writer.table).differences()).isEmpty();
        }
    }

    @Test
    void namesWhatIsWrongAndNoSecret() {
        checkRefused(Map.of("truststore.path", home.resolve("other.p12").toString()), "PKIX");
        checkRefused(Map.of("truststore.password", "wrong-secret"), "cannot load the trust store");
        checkRefused(Map.of("client.principal", "nobody@WEIR.TEST"), "Kerberos login as nobody@WEIR.TEST");
        checkRefused(Map.of("client.keytab", home.resolve("absent").toString()), "cannot read the keytab");
        checkRefused(Map.of("hive.metastore.use.SSL", "false"), "whether it needs TLS or Kerberos");
    }

    @Test
    void refusesACertificateForAnotherName() {
        try (CatalogSync sync = sync(warehouse(), "localhost", Map.of())) {
            assertThatThrownBy(sync::probe).hasMessageContaining("No name matching localhost");
        }
    }

    private static void checkRefused(Map<String, String> changes, String message) {
        try (CatalogSync sync = sync(warehouse(), Loopback.HOST, changes)) {
            assertThatThrownBy(sync::probe).hasMessageContaining(message).hasMessageNotContaining("-secret");
        }
    }
}
