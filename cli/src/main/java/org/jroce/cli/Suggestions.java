package org.jroce.cli;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;
import org.jroce.fabric.document.Entry;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Suggests what the user may have meant by an unknown flag or command. */
final class Suggestions {
    private static final int MOST_SUGGESTIONS = 3;

    /** A suggestion may differ from what was typed in one letter of this many. */
    private static final int LETTERS_PER_MISTAKE = 3;

    private Suggestions() {}

    /** Explains only the first unknown word, since the next may be its value. Empty if no word is unknown. */
    static Optional<String> explain(CommandLine refused) {
        return refused.getUnmatchedArguments().stream()
                .findFirst()
                .flatMap(word -> explain(refused.getCommandSpec(), word));
    }

    private static Optional<String> explain(CommandSpec command, String word) {
        if (!word.startsWith("-")) {
            return command.subcommands().isEmpty()
                    ? Optional.empty()
                    : Optional.of("Unknown command: " + Entry.quote(word)
                            + suggestion(word, command.subcommands().keySet()));
        }
        String flag = Abbreviations.flagOf(word);
        List<String> candidates = Abbreviations.candidates(command, flag);
        return switch (candidates.size()) {
            case 0 ->
                Optional.of("Unknown option: " + Entry.quote(flag)
                        + suggestion(flag, command.optionsMap().keySet()));
            case 1 -> Optional.empty(); // It is known, but it came after "--".
            default ->
                Optional.of("Ambiguous option: " + Entry.quote(flag) + " could be " + String.join(", ", candidates));
        };
    }

    private static String suggestion(String word, Collection<String> names) {
        String typed = lettersOf(word);
        int least = names.stream()
                .mapToInt(name -> mistakes(typed, lettersOf(name)))
                .min()
                .orElse(Integer.MAX_VALUE);
        if (least > typed.length() / LETTERS_PER_MISTAKE) {
            return "";
        }
        List<String> nearest = names.stream()
                .filter(name -> mistakes(typed, lettersOf(name)) == least)
                .sorted(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()))
                .limit(MOST_SUGGESTIONS)
                .toList();
        return ". Did you mean " + String.join(" or ", nearest) + "?";
    }

    /** Dashes, underscores and capitals are what people most often remember wrongly. */
    private static String lettersOf(String word) {
        return StringUtils.replaceChars(word, "-_", "").toLowerCase(Locale.ROOT);
    }

    /** The edit distance, except that a part of the name, or the name with another ending, counts as one mistake. */
    private static int mistakes(String typed, String name) {
        DamerauLevenshteinDistance distance = new DamerauLevenshteinDistance();
        int sharedLetters = StringUtils.getCommonPrefix(typed, name).length();
        boolean isPart = name.contains(typed) || sharedLetters >= Math.max(LETTERS_PER_MISTAKE, name.length() - 1);
        return Math.min(
                distance.apply(typed, name),
                1 + (isPart ? 0 : distance.apply(typed, StringUtils.left(name, typed.length()))));
    }
}
