package org.jroce.cli;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes commands for the user to paste into a shell. */
final class Shell {
    private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");

    private Shell() {}

    /** Uses an ambient capability, which the JVM inherits from the launcher, so that no file needs setcap. */
    static String withNetRaw(List<String> arguments) {
        String capabilities = arguments.contains("--xdp") ? "+net_raw,+net_admin,+bpf,+ipc_lock" : "+net_raw";
        return "sudo -E setpriv --reuid=$(id -u) --regid=$(id -g) --init-groups --inh-caps=" + capabilities
                + " --ambient-caps=" + capabilities + " env PATH=\"$PATH\" "
                + Stream.concat(Stream.of(System.getProperty("jroce.launcher", "jroce")), arguments.stream())
                        .map(Shell::quote)
                        .collect(Collectors.joining(" "));
    }

    static String quote(String word) {
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
