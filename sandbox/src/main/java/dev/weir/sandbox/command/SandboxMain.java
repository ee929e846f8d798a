package dev.weir.sandbox.command;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "weir",
        subcommands = {SandboxCommand.class, DemoCommand.class})
public final class SandboxMain {
    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    private boolean help;

    public static void main(String[] args) {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
        System.exit(new CommandLine(new SandboxMain())
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getErr().println("weir: " + failure.getMessage());
                    return 1;
                })
                .execute(args));
    }
}
