package org.jroce.cli;

import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Spells out the long flags that a command line has shortened, by the rule of {@code getopt_long}. picocli's own
 * abbreviations follow another rule, which shortens each part of a name separately, and cannot prefer perftest's flags.
 */
final class Abbreviations implements IParameterPreprocessor {
    /** The next word is at the top of the stack. A flag that is unknown or ambiguous is left for picocli to refuse. */
    @Override
    public boolean preprocess(
            Stack<String> words, CommandSpec command, @Nullable ArgSpec unused, Map<String, Object> info) {
        for (int at = words.size() - 1; at >= 0 && !words.get(at).equals("--"); at--) {
            String word = words.get(at);
            if (word.startsWith("--")) {
                String flag = flagOf(word);
                List<String> candidates = candidates(command, flag);
                if (candidates.size() == 1) {
                    words.set(at, candidates.get(0) + word.substring(flag.length()));
                    at -= flag.equals(word) && needsValue(command.optionsMap().get(candidates.get(0))) ? 1 : 0;
                }
            } else if (word.startsWith("-") && word.length() > 1) {
                at -= leavesValueToNextWord(command, word) ? 1 : 0;
            } else if (command.parser().stopAtPositional()
                    || !command.subcommands().isEmpty()) {
                break; // The rest belongs to a program, or to a subcommand.
            }
        }
        return false;
    }

    /** A word without its value, if it has one after an equals sign. */
    static String flagOf(String word) {
        return word.split("=", 2)[0];
    }

    /** What a long flag may stand for: one name of each option that fits, in alphabetical order. */
    static List<String> candidates(CommandSpec command, String flag) {
        if (command.optionsMap().containsKey(flag)) {
            return List.of(flag);
        }
        if (!flag.startsWith("--") || flag.equals("--")) {
            return List.of();
        }
        List<String> stock = command.userObject() instanceof TestCommand
                ? PerftestLongFlags.NAMES.stream()
                        .filter(name -> name.startsWith(flag))
                        .toList()
                : List.of();
        // A prefix that is unique in perftest must work here too, even if it also fits a flag of jroce's own.
        if (stock.size() == 1 && command.optionsMap().containsKey(stock.get(0))) {
            return stock;
        }
        return command.options().stream()
                .flatMap(option -> Stream.of(option.names())
                        .filter(name -> name.startsWith(flag))
                        .limit(1))
                .sorted()
                .toList();
    }

    /** In a group such as -Fs, the first flag with a value takes the rest of the word, or else the next word. */
    private static boolean leavesValueToNextWord(CommandSpec command, String word) {
        for (int i = 1; i < word.length(); i++) {
            OptionSpec option = command.posixOptionsMap().get(word.charAt(i));
            if (option == null || option.arity().max() > 0) {
                return i == word.length() - 1 && needsValue(option);
            }
        }
        return false;
    }

    private static boolean needsValue(@Nullable OptionSpec option) {
        return option != null && option.arity().min() > 0;
    }
}
