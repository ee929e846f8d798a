package dev.weir.cli.command;

import dev.weir.base.Failures;
import dev.weir.base.WeirException;
import dev.weir.cli.Services;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

@Command(description = "SIGTERM or Ctrl-C commits what is in memory, and exits 0.", footer = "  weir run -c weir.yaml")
public final class RunCommand extends WeirCommand {
    @Override
    protected int run(Session session) throws Exception {
        Services services = new Services(session);
        if (session.config().tables().readKafka()) {
            services.ingest(session.catalog()::wake);
        }
        int code = services.compact().sync().run();
        try {
            session.catalog().pass();
        } catch (IOException | UncheckedIOException | WeirException e) {
            LoggerFactory.getLogger(RunCommand.class)
                    .warn("the last commits are left for the next sync: {}", Failures.describe(e));
        }
        return code;
    }
}
