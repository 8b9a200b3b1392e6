package org.jroce.gen.plan;

import java.util.ArrayList;
import java.util.List;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.perf.plan.Addresses;
import org.jroce.report.Shell;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a plan's {@code hosts}.
 *
 * @param shell shell text that runs a program on the host
 * @param address its RoCE address; null to have jroce find it
 * @param command shell text: jroce, or what stands before {@code write_bw}. Null for the usual one
 * @param flags for that command, one word each
 */
public record PlanHost(
        String name,
        String shell,
        @Nullable String address,
        boolean runsPerftest,
        @Nullable String command,
        List<String> flags) {
    private static final List<String> KEYS = List.of("name", "shell", "address", "device", "runs", "command", "flags");

    /** @param commonShell shell text that takes a host's name next */
    static PlanHost of(Entry entry, String name, String commonShell) {
        Entry keys = entry.isMapping() ? entry.allowing(KEYS) : Entry.emptyMapping(entry.origin(), entry.key());
        if (entry.isMapping() && !keys.has("name") && !keys.has("shell")) {
            throw entry.refuse("needs a name, or a shell that reaches it");
        }
        boolean runsPerftest = keys.read("runs", runs -> Values.oneOf(runs, List.of("jroce", "perftest")), "jroce")
                .equals("perftest");
        if (runsPerftest && !keys.has("address")) {
            throw entry.refuse("a host that runs perftest needs its RoCE address, as in address: 198.18.0.2");
        }
        List<String> flags = new ArrayList<>();
        keys.find("device").ifPresent(device -> flags.addAll(List.of("-d", Values.name(device))));
        keys.find("flags")
                .ifPresent(own -> flags.addAll(
                        own.items() == null
                                ? List.of(own.text().split("\\s+", -1))
                                : own.asList().stream().map(Entry::text).toList()));
        return new PlanHost(
                name,
                keys.read("shell", Entry::text, commonShell + " " + Shell.quote(name)),
                keys.find("address")
                        .map(address -> Values.read(address, PlanHost::numeric))
                        .orElse(null),
                runsPerftest,
                keys.find("command").map(Entry::text).orElse(null),
                flags);
    }

    /** A host name would be looked up here, where it may mean another network than it does on the hosts. */
    private static String numeric(String text) {
        String octet = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
        if (!text.matches(octet + "(\\." + octet + "){3}|[\\p{XDigit}:]*:[\\p{XDigit}:.]+")) {
            throw new IllegalArgumentException("'" + text + "' is not an IP address such as 198.18.0.2");
        }
        return Addresses.resolve(text).getHostAddress();
    }

    public String kind() {
        return runsPerftest ? "perftest" : "jroce";
    }
}
