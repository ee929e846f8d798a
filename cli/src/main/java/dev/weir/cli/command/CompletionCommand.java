package dev.weir.cli.command;

import dev.weir.cli.Session;
import dev.weir.cli.Weir;
import dev.weir.cli.WeirCommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(footer = "  source <(weir completion)")
public final class CompletionCommand extends WeirCommand {
    @Override
    protected int run(Session session) {
        session.out().print(AutoComplete.bash("weir", Weir.tree()));
        return DONE;
    }
}
