package org.jroce.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code jroce completion}. */
@Command(name = "completion", description = "Print a completion script for bash or zsh: source <(jroce completion)")
final class CompletionCommand extends Subcommand {

    @Override
    public Integer call() {
        console().out().println(AutoComplete.bash("jroce", commandLine().getParent()));
        console().out().flush();
        return 0;
    }
}
