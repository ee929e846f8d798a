package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.Supervisor;
import dev.weir.base.Version;
import dev.weir.cli.config.Spelling;
import dev.weir.cli.terminal.Logs;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The entry point. Only the command that is asked for is loaded, which keeps start-up short. */
public final class Weir {
    /** @param type its class in the {@code command} package, or null for one that the sandbox runs */
    private record Entry(String name, @Nullable String type, String summary) {}

    private static final List<Entry> COMMANDS = List.of(
            new Entry("demo", null, "Run the whole product on sample events, and check the result."),
            new Entry("sandbox", null, "Start a Kafka broker and a metastore on this machine."),
            new Entry("produce", "Produce", "Send a file of JSON lines to a topic."),
            new Entry("init", "Init", "Sample a topic and print a config for it."),
            new Entry("check", "Check", "Try the config, Kafka, registry, store and metastore."),
            new Entry("run", "Run", "Ingest, compact and sync, in one process."),
            new Entry("ingest", "Ingest", "Land topics as Parquet files."),
            new Entry("compact", "Compact", "Pack small files, merge keyed tables and drop expired partitions."),
            new Entry("sql", "Sql", "Query and change tables."),
            new Entry("load", "Load", "Load Parquet, ORC, Avro, CSV or JSON files into a table."),
            new Entry("history", "History", "List a table's commits, and which can be undone or read."),
            new Entry("undo", "Undo", "Take back a table's last edit."),
            new Entry("convert", "Convert", "Make a Hive table an Iceberg table, in place."),
            new Entry("ddl", "Ddl", "Print the external-table statement for another engine."),
            new Entry("inspect", "Inspect", "Show a Parquet file's schema, encodings and statistics."),
            new Entry("sync", "Sync", "Keep directories and the metastore true to the ledger."),
            new Entry("attach", "Attach", "Take over an existing Hive table or directory, in place."),
            new Entry("verify", "Verify", "Check ledger, files and metastore against each other."),
            new Entry("status", "Status", "Show lag, freshness, rows and file sizes."),
            new Entry("dead-letters", "DeadLetters", "List, replay or discard the records that could not become rows."),
            new Entry("purge", "Purge", "Delete a table's history, and every copy of what was deleted from it."),
            new Entry("resume", "Resume", "Go on after Kafka lost or replaced records."),
            new Entry("completion", "Completion", "Print a completion script for bash or zsh."));

    private static boolean ownsProcess;

    private Weir() {}

    public static void main(String[] args) {
        Logs.install();
        ownsProcess = true;
        System.exit(run(
                args,
                new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true),
                new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true)));
    }

    /** Returns the exit code. */
    public static int run(String[] args, PrintWriter out, PrintWriter err) {
        List<String> rest = new ArrayList<>(List.of(args));
        // The options that the usage line names may come before the command.
        int position = 0;
        while (position < rest.size() - 1 && rest.get(position).matches("-c|--config(=.*)?|--json")) {
            position += rest.get(position).matches("-c|--config") ? 2 : 1;
        }
        position = position < rest.size() ? position : 0;
        String name = rest.isEmpty() ? "--help" : rest.remove(position);
        if (name.equals("help") && !rest.isEmpty()) {
            return run(new String[] {rest.get(0), "--help"}, out, err);
        }
        if (name.equals("--help") || name.equals("-h") || name.equals("help")) {
            (args.length == 0 ? err : out).println(usage());
            return args.length == 0 ? WeirCommand.BAD_USAGE : WeirCommand.DONE;
        }
        if (name.matches("(--)?version|-V")) {
            out.println("weir " + Version.NUMBER);
            return WeirCommand.DONE;
        }
        for (Entry entry : COMMANDS) {
            if (entry.name.equals(name) && entry.type != null) {
                return commandLine(entry).setOut(out).setErr(err).execute(rest.toArray(String[]::new));
            }
        }
        err.println("weir: there is no command " + name + "; "
                + Spelling.suggest(name, COMMANDS.stream().map(Entry::name).toList()));
        return WeirCommand.BAD_USAGE;
    }

    /** Every command under one root, for shell completion. */
    public static CommandLine tree() {
        CommandLine root =
                new CommandLine(CommandLine.Model.CommandSpec.create().name("weir"));
        COMMANDS.forEach(entry -> root.addSubcommand(
                entry.name,
                entry.type == null
                        ? new CommandLine(CommandLine.Model.CommandSpec.create())
                        : commandLine(entry).setCommandName(entry.name)));
        return root;
    }

    static void onSignal(Runnable action) {
        if (ownsProcess) {
            Supervisor.onExit(action);
        }
    }

    private static CommandLine commandLine(Entry entry) {
        CommandLine line;
        try {
            line = new CommandLine(Class.forName("dev.weir.cli.command." + entry.type + "Command"));
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
        line.getCommandSpec().name("weir " + entry.name).usageMessage().header(entry.summary);
        return line.setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, args) -> {
                    line.getErr().println("weir: " + mistake.getMessage() + "; see weir " + entry.name + " --help");
                    CommandLine.UnmatchedArgumentException.printSuggestions(mistake, line.getErr());
                    return WeirCommand.BAD_USAGE;
                });
    }

    private static String usage() {
        StringBuilder text = new StringBuilder(
                "Weir lands Kafka topics as plain, partitioned Parquet tables.\n\nUsage: weir COMMAND [-c FILE] [--json] [--help]\n\n");
        COMMANDS.forEach(entry -> text.append("  %-14s%s\n".formatted(entry.name, entry.summary)));
        return text.append(
                        "\nExit codes: 0 done, 1 failed, 2 bad usage or config, 3 committed but not yet visible in the metastore.\n\nExample:\n  weir init --bootstrap-server localhost:9092 --topic orders > weir.yaml && weir run")
                .toString();
    }
}
