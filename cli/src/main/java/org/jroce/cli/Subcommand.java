package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.Callable;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The base of every command. It gives the command its output streams and its parsed command line. */
abstract class Subcommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    final CommandLine commandLine() {
        return requireNonNull(spec).commandLine();
    }

    final Console console() {
        return new Console(commandLine().getOut(), commandLine().getErr());
    }

    /** Every argument that jroce was started with, including the command's name. */
    final List<String> originalArguments() {
        return requireNonNull(spec).root().commandLine().getParseResult().originalArgs();
    }
}
