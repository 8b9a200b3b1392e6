package org.jroce.fabric.scenario;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.topology.Topology;

/** One entry of the section {@code faults}. */
record FaultReader(Entry entry, Nodes nodes) {
    private static final List<String> KINDS =
            List.of("link-down", "link-flap", "slow-link", "switch-down", "loss", "pause-storm");
    private static final Map<String, List<String>> OTHER_NAMES = Map.of(
            "link-flap", List.of("flap", "flapping", "flappinglink", "flaplink", "linkflapping", "linkflaps"),
            "slow-link", List.of("slow", "linkslow", "degraded", "degradedlink", "linkdegraded"),
            "switch-down", List.of("switchdead", "deadswitch", "switchdies", "switchfail", "switchfailure"),
            "link-down", List.of("linkdead", "deadlink", "linkfail", "linkfailure"));

    /** Each change of a link stops all the clocks, and no real link recovers faster. */
    private static final long SHORTEST_FLAP_NS = Time.MICROSECOND_NS;

    /** Rates are from 100 kb/s to 10 Tb/s, so a frame's time stays far from overflow. */
    private static final double SMALLEST_SHARE = 1e-4;

    ScheduledFault read() {
        allow("link", "reroute", "rate", "host", "switch", "down", "every", "up");
        return switch (kind()) {
            case "link-down" -> {
                allow("link", "reroute");
                yield new ScheduledFault.LinkDown(span(), cables(), rerouteNs());
            }
            case "link-flap" -> flap();
            case "slow-link" -> slowLink();
            case "switch-down" -> switchDown();
            case "loss" -> {
                allow("link", "rate");
                yield new ScheduledFault.Loss(span(), cables(), Values.share(entry.get("rate")));
            }
            default -> {
                allow("host");
                yield new ScheduledFault.PauseStorm(span(), nodes.hosts(entry.get("host")));
            }
        };
    }

    private void allow(String... keys) {
        entry.allowing(
                Stream.concat(Stream.of("kind", "at", "for"), Stream.of(keys)).toList());
    }

    private String kind() {
        Entry kind = entry.get("kind");
        String plain = kind.text().toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
        return KINDS.stream()
                .filter(each -> OTHER_NAMES.getOrDefault(each, List.of()).contains(plain))
                .findFirst()
                .orElseGet(() -> Values.oneOf(kind, KINDS));
    }

    private ScheduledFault flap() {
        allow("link", "reroute", "down", "every", "up");
        if (!entry.has("down") || entry.has("every") == entry.has("up")) {
            throw entry.refuse("a flap needs 'down', the length of each outage, and either 'every', the time from one"
                    + " outage's start to the next, or 'up', the time between them");
        }
        long downNs = Values.timeNs(entry.get("down"), SHORTEST_FLAP_NS);
        long periodNs = entry.has("up")
                ? downNs + Values.timeNs(entry.get("up"), SHORTEST_FLAP_NS)
                : Values.timeNs(entry.get("every"), SHORTEST_FLAP_NS);
        if (periodNs <= downNs) {
            throw entry.get("every").conflict("must be longer than down, which is " + Units.formatTime(downNs));
        }
        return new ScheduledFault.LinkFlap(span(), cables(), rerouteNs(), downNs, periodNs);
    }

    private ScheduledFault slowLink() {
        allow("link", "rate");
        List<Integer> cables = cables();
        Entry rate = entry.get("rate");
        if (rate.text().matches("\\d+")) {
            throw rate.refuse(
                    Entry.quote(rate.text()) + " needs a unit: write a rate such as 100G, or a share such as 25%");
        }
        if (rate.text().matches("[\\d./\\h]+%?")) {
            double share = Values.share(rate);
            if (share < SMALLEST_SHARE) {
                throw rate.refuse("must be at least 0.01%. For a link that carries nothing, use kind: link-down");
            }
            return new ScheduledFault.SlowLink(span(), cables, share, Double.POSITIVE_INFINITY);
        }
        double rateBps = Values.rateBps(rate);
        double fastestBps = cables.stream()
                .mapToDouble(cable -> nodes.topology().cables().get(cable).rateBps())
                .max()
                .orElseThrow();
        if (rateBps > fastestBps) {
            throw rate.conflict("must not be above the link's own rate, " + Units.formatRate(fastestBps));
        }
        return new ScheduledFault.SlowLink(span(), cables, 1, rateBps);
    }

    private ScheduledFault switchDown() {
        allow("switch", "reroute");
        Topology topology = nodes.topology();
        Entry names = entry.get("switch");
        List<Integer> switches = names.asList().stream()
                .flatMap(item -> Stream.of(item.text().split(",", -1)))
                .flatMap(name -> switchesCalled(names, name.strip()).stream())
                .distinct()
                .toList();
        if (switches.isEmpty()) {
            throw names.refuse("needs the name of a switch, or a list of names");
        }
        Set<Integer> dead = Set.copyOf(switches);
        List<Integer> cables = IntStream.range(0, topology.cables().size())
                .filter(cable -> dead.contains(topology.cables().get(cable).a() - topology.hosts())
                        || dead.contains(topology.cables().get(cable).b() - topology.hosts()))
                .boxed()
                .toList();
        return new ScheduledFault.SwitchDown(span(), switches, cables, rerouteNs());
    }

    private List<Integer> switchesCalled(Entry place, String pattern) {
        List<String> names = nodes.topology().switches();
        List<Integer> found = IntStream.range(0, names.size())
                .filter(number -> SwitchReader.matches(pattern, names.get(number)))
                .boxed()
                .toList();
        if (found.isEmpty()) {
            throw place.refuse(Entry.quote(pattern) + " is no switch" + Entry.choices(pattern, names));
        }
        return found;
    }

    private ScheduledFault.Span span() {
        long fromNs = entry.read("at", at -> Values.timeNs(at, 0), 0L);
        return new ScheduledFault.Span(
                fromNs,
                entry.read(
                        "for",
                        time -> time.is("ever", "forever") ? Time.NEVER : fromNs + Values.timeNs(time, 1),
                        Time.NEVER));
    }

    private long rerouteNs() {
        return entry.read("reroute", time -> Values.isOff(time) ? Time.NEVER : Values.timeNs(time, 0), 0L);
    }

    private List<Integer> cables() {
        Entry link = entry.get("link");
        return link.is("all")
                ? IntStream.range(0, nodes.topology().cables().size()).boxed().toList()
                : nodes.cables(link, Nodes.twoNames(link));
    }
}
