package org.jroce.fabric.scenario;

import java.util.List;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;

/** Something that goes wrong for a time. */
public sealed interface ScheduledFault {
    Span span();

    /** From when, and until when. */
    record Span(long fromNs, long untilNs) {}

    /** @param rerouteNs how long the switches take to route round it, and back */
    record LinkDown(Span span, List<Integer> cables, long rerouteNs) implements ScheduledFault {}

    /** Each frame is lost with this chance, in both directions. */
    record Loss(Span span, List<Integer> cables, double rate) implements ScheduledFault {}

    /** The hosts take no frames, so their NICs pause the switch without end. */
    record PauseStorm(Span span, List<Integer> hosts) implements ScheduledFault {}

    static ScheduledFault of(Entry entry, Nodes nodes) {
        entry.allowing(List.of("kind", "at", "for", "link", "reroute", "rate", "host"));
        long fromNs = entry.find("at").map(at -> Values.timeNs(at, 0)).orElse(0L);
        Span span = new Span(
                fromNs,
                entry.find("for")
                        .filter(time -> !time.is("ever", "forever"))
                        .map(time -> fromNs + Values.timeNs(time, 1))
                        .orElse(Time.NEVER));
        return switch (Values.oneOf(entry.get("kind"), List.of("link-down", "loss", "pause-storm"))) {
            case "link-down" ->
                new LinkDown(
                        span,
                        cables(entry.allowing(List.of("kind", "at", "for", "link", "reroute")), nodes),
                        entry.find("reroute")
                                .map(time -> Values.isOff(time) ? Time.NEVER : Values.timeNs(time, 0))
                                .orElse(0L));
            case "loss" ->
                new Loss(
                        span,
                        cables(entry.allowing(List.of("kind", "at", "for", "link", "rate")), nodes),
                        Values.share(entry.get("rate")));
            default ->
                new PauseStorm(
                        span,
                        nodes.hosts(entry.allowing(List.of("kind", "at", "for", "host"))
                                .get("host")));
        };
    }

    private static List<Integer> cables(Entry fault, Nodes nodes) {
        Entry link = fault.get("link");
        return link.is("all")
                ? IntStream.range(0, nodes.topology().cables().size()).boxed().toList()
                : nodes.cables(link, Nodes.twoNames(link));
    }
}
