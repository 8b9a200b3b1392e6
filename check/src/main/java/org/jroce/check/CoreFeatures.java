package org.jroce.check;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a bare core can do: operations in a role, such as {@code write-requester}, and two things more. */
public record CoreFeatures(Set<String> names) {
    static final String CNP = "cnp";

    /** As a requester it begins a further message when one completes. Many cores send all that they are given. */
    static final String DEPTH = "depth";

    private static final List<String> OPERATIONS = List.of("write", "send", "read", "atomic");
    private static final List<String> ROLES = List.of("requester", "responder");

    /** From such names. An operation alone stands for both roles, and a role alone for all operations. */
    public static CoreFeatures parse(List<String> words) {
        Set<String> names = new TreeSet<>();
        for (String given : words) {
            String word = given.strip().toLowerCase(Locale.ROOT).replaceAll("[\\h_:]+", "-");
            List<String> meant = word.equals(CNP) || word.equals(DEPTH)
                    ? List.of(word)
                    : OPERATIONS.stream()
                            .flatMap(operation -> ROLES.stream()
                                    .filter(role -> List.of(operation, role, operation + "-" + role, "all")
                                            .contains(word))
                                    .map(role -> operation + "-" + role))
                            .toList();
            if (meant.isEmpty()) {
                throw new IllegalArgumentException(
                        "'" + given + "' is not known. Give an operation (" + String.join(", ", OPERATIONS)
                                + "), a role (requester, responder), both as in write-requester, all, depth or cnp");
            }
            names.addAll(meant);
        }
        return new CoreFeatures(names);
    }

    static String nameOf(PeerRole role) {
        return role.operationName() + "-" + role.roleName();
    }

    /** The first thing that a check needs and the core lacks. */
    Optional<String> lackedFor(Check check) {
        return Stream.concat(Stream.of(nameOf(check.peer())), check.needs().stream())
                .filter(name -> !names.contains(name))
                .findFirst();
    }
}
