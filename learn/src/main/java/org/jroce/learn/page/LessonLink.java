package org.jroce.learn.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.fault.Action;
import org.jroce.fabric.document.Entry;
import org.jroce.learn.Harm;
import org.jroce.learn.Lesson;
import org.jroce.learn.StudentChoices;
import org.jspecify.annotations.Nullable;

/**
 * The address of a run, such as {@code /loss?packets=12&harm=2.pass-6.drop}. It holds all of the student's choices, so
 * the server keeps none, and the browser's history undoes them.
 */
final class LessonLink {
    static final String HARM = "harm";

    /** With {@link #ADD}, these ask for the address of the run with one more harm. */
    static final String FRAME = "frame";

    static final String ADD = "add";

    /** Before a parameter's name, it asks for the address of the run with that value. */
    static final String SET = "set-";

    private static final int MAX_HARMS = 50;

    private LessonLink() {}

    static String of(Lesson lesson, StudentChoices choices) {
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        fieldsOf(choices).forEach((name, value) -> query.add(name + "=" + URLEncoder.encode(value, UTF_8)));
        return "/" + lesson.name() + query;
    }

    static Map<String, String> fieldsOf(StudentChoices choices) {
        Map<String, String> fields = new LinkedHashMap<>(choices.values());
        choices.actions()
                .forEach((frame, action) -> fields.merge(
                        HARM,
                        frame + "."
                                + Harm.find(each -> each.action == action)
                                        .orElseThrow()
                                        .word(),
                        (before, next) -> before + "-" + next));
        return fields;
    }

    static Map<String, String> fieldsOf(@Nullable String rawQuery) {
        Map<String, String> fields = new LinkedHashMap<>();
        for (String field : StringUtils.split(Objects.requireNonNullElse(rawQuery, ""), '&')) {
            fields.put(
                    URLDecoder.decode(StringUtils.substringBefore(field, '='), UTF_8),
                    URLDecoder.decode(StringUtils.substringAfter(field, '='), UTF_8));
        }
        return fields;
    }

    /** @throws IllegalArgumentException if the fields are not this lesson's */
    static StudentChoices choicesOf(Lesson lesson, Map<String, String> fields) {
        Map<Integer, Action> actions = new TreeMap<>();
        for (String harm : StringUtils.split(fields.getOrDefault(HARM, ""), '-')) {
            actions.put(
                    frameOf(StringUtils.substringBefore(harm, '.')), actionOf(StringUtils.substringAfter(harm, '.')));
        }
        if (actions.size() + (fields.containsKey(ADD) ? 1 : 0) > MAX_HARMS) {
            throw new IllegalArgumentException("a run takes at most " + MAX_HARMS + " changes to packets");
        }
        Map<String, String> values = new LinkedHashMap<>(fields);
        values.keySet().removeAll(Set.of(HARM, FRAME, ADD));
        values.keySet().removeIf(name -> name.startsWith(SET));
        return lesson.choose(values).withActions(actions);
    }

    static Map<String, String> newValuesOf(Map<String, String> fields) {
        return fields.entrySet().stream()
                .filter(field -> field.getKey().startsWith(SET))
                .collect(Collectors.toMap(field -> field.getKey().substring(SET.length()), Map.Entry::getValue));
    }

    static int frameOf(String text) {
        if (!text.matches("[1-9][0-9]{0,4}")) {
            throw new IllegalArgumentException(Entry.quote(text) + " is not the number of a frame");
        }
        return Integer.parseInt(text);
    }

    static Action actionOf(String word) {
        return Harm.find(each -> each.word().equals(word))
                .orElseThrow(() -> new IllegalArgumentException(Entry.quote(word) + " is none of "
                        + Stream.of(Harm.values()).map(Harm::word).collect(Collectors.joining(", "))))
                .action;
    }
}
