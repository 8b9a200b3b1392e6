package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code jroce completion}. */
@Command(name = "completion", description = "Print a completion script for bash or zsh: source <(jroce completion)")
final class CompletionCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    @Override
    public Integer call() {
        CommandLine command = requireNonNull(spec).commandLine();
        command.getOut().println(AutoComplete.bash("jroce", command.getParent()));
        command.getOut().flush();
        return 0;
    }
}
