package dev.weir.sync.hive;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import javax.security.sasl.Sasl;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TTransport;

/** SASL with GSSAPI. Each connection logs in afresh, so there is no ticket to renew. */
final class Kerberos {
    private Kerberos() {}

    // Subject.callAs, which replaces doAs, is not in Java 17.
    @SuppressWarnings("removal")
    static TTransport open(TTransport socket, String host, String servicePrincipal, ClientOptions options)
            throws IOException {
        String[] service = servicePrincipal.split("[/@]");
        String serviceHost = service[1].equals("_HOST") ? host.toLowerCase(Locale.ROOT) : service[1];
        PrivilegedExceptionAction<TTransport> handshake = () -> {
            TTransport sasl = new TSaslClientTransport(
                    "GSSAPI",
                    null,
                    service[0],
                    serviceHost,
                    Map.of(Sasl.QOP, "auth-conf,auth-int,auth", Sasl.SERVER_AUTH, "true"),
                    null,
                    socket);
            sasl.open();
            return sasl;
        };
        try {
            return Subject.doAs(logIn(options), handshake);
        } catch (PrivilegedActionException e) {
            throw new IOException(
                    "Kerberos authentication to " + servicePrincipal + " failed: "
                            + e.getException().getMessage(),
                    e);
        }
    }

    private static Subject logIn(ClientOptions options) throws IOException {
        Map<String, String> settings = new HashMap<>(Map.of("doNotPrompt", "true", "refreshKrb5Config", "true"));
        String keytab = options.keytab();
        if (keytab == null) {
            settings.put("useTicketCache", "true");
        } else if (Files.isReadable(Path.of(keytab))) {
            settings.putAll(Map.of("useKeyTab", "true", "keyTab", keytab));
        } else {
            throw new IOException("cannot read the keytab " + keytab);
        }
        if (options.principal() != null) {
            settings.put("principal", options.principal());
        }
        Configuration configuration = new Configuration() {
            @Override
            public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                return new AppConfigurationEntry[] {
                    new AppConfigurationEntry(
                            "com.sun.security.auth.module.Krb5LoginModule",
                            AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
                            settings)
                };
            }
        };
        try {
            LoginContext login = new LoginContext("weir", null, null, configuration);
            login.login();
            return login.getSubject();
        } catch (LoginException e) {
            throw new IOException(
                    "Kerberos login "
                            + (keytab == null
                                    ? "from the ticket cache"
                                    : "as " + options.principal() + " with " + keytab)
                            + " failed: " + String.valueOf(e.getMessage()).strip(),
                    e);
        }
    }
}
