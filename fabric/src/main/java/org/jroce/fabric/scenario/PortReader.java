package org.jroce.fabric.scenario;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.switching.Ecn;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.switching.QueueSettings;
import org.jroce.fabric.switching.Threshold;
import org.jroce.transport.schedule.Arbiter;
import org.jspecify.annotations.Nullable;

/** The settings of a switch that may differ from port to port. */
record PortReader(double rateBps, long enoughHeadroomBytes, int longestFrameBytes) {
    static final List<String> KEYS = List.of("queues", "trust", "dscp", "watchdog", "clear_ecn");

    private static final List<String> QUEUES = List.of("0", "1", "2", "3", "4", "5", "6", "7", "all");
    private static final List<String> QUEUE_KEYS =
            List.of("pfc", "xoff", "xon", "xon_offset", "headroom", "limit", "trim", "ecn", "weight");
    private static final long MAX_BYTES = 1L << 32;
    private static final int DSCPS = 64;
    private static final Threshold DEFAULT_XOFF = Threshold.dynamic(1.0 / 8);
    private static final Threshold DEFAULT_LIMIT = Threshold.dynamic(1);

    /** As in SONiC. */
    private static final long DEFAULT_WATCHDOG_NS = 200 * Time.MILLISECOND_NS;

    PortSettings read(Entry port) {
        Entry queues = port.allowing(KEYS).section("queues").allowing(QUEUES);
        Entry all = queues.section("all").without();
        List<QueueSettings> byPriority = new ArrayList<>();
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            byPriority.add(
                    queue(queues.read(String.valueOf(priority), own -> all.mergedWith(own.without()), all), priority));
        }
        return new PortSettings(
                byPriority,
                port.read("trust", trust -> Values.oneOf(trust, List.of("dscp", "vlan")), "dscp")
                        .equals("vlan"),
                priorityOfDscp(port.section("dscp")),
                queues.asMapping().values().stream().anyMatch(queue -> queue.has("weight")),
                port.read("clear_ecn", Values::onOrOff, false),
                port.find("watchdog").map(PortReader::watchdog).orElse(null));
    }

    private QueueSettings queue(Entry queue, int priority) {
        queue.allowing(QUEUE_KEYS);
        QueueSettings.Pfc pfc = pfc(queue); // Read even if PFC is off, so that a mistake is reported.
        return new QueueSettings(
                queue.read("pfc", Values::onOrOff, false) ? pfc : null,
                queue.read("limit", this::threshold, DEFAULT_LIMIT),
                queue.read("trim", Values::onOrOff, false),
                queue.find("ecn").map(this::ecn).orElse(null),
                queue.read(
                        "weight",
                        PortReader::weight,
                        priority >= TrafficClass.FIRST_STRICT_PRIORITY ? Arbiter.STRICT : 1));
    }

    static int weight(Entry entry) {
        if (entry.is("strict")) {
            return Arbiter.STRICT;
        }
        String text = entry.text();
        if (!text.matches("[1-9]\\d{0,3} ?%?")) {
            throw entry.refuse("must be strict, or a whole number from 1 to 9999, not " + Entry.quote(text));
        }
        return Integer.parseInt(text.replaceAll("\\D", ""));
    }

    private QueueSettings.Pfc pfc(Entry queue) {
        Threshold xoff = queue.read("xoff", this::threshold, DEFAULT_XOFF);
        long gapBytes = queue.read("xon_offset", PortReader::bytes, 2L * longestFrameBytes);
        Optional<Entry> xon = queue.find("xon");
        if (xon.isPresent()) {
            gapBytes = xoff.staticBytes() - bytes(xon.get());
            if (xoff.alpha() > 0 || gapBytes < 0) {
                throw xon.get()
                        .conflict("needs an xoff in bytes that is no lower. With a dynamic one, give xon_offset");
            }
        }
        long headroomBytes = queue.read(
                "headroom", size -> size.is("auto") ? enoughHeadroomBytes : bytes(size), enoughHeadroomBytes);
        return new QueueSettings.Pfc(xoff, gapBytes, headroomBytes);
    }

    private Threshold threshold(Entry entry) {
        return entry.isMapping()
                ? Threshold.dynamic(
                        Values.factor(entry.allowing(List.of("alpha")).get("alpha")))
                : Threshold.fixed(Values.bytes(entry, longestFrameBytes, MAX_BYTES));
    }

    private @Nullable Ecn ecn(Entry entry) {
        if (Values.isOff(entry)) {
            return null;
        }
        if (Values.isOn(entry)) {
            throw entry.refuse("needs its thresholds: {kmin: 5KB, kmax: 200KB, pmax: 1%}, or one, such as 80KB");
        }
        if (!entry.isMapping()) {
            return new Ecn(ecnBytes(entry), ecnBytes(entry), 1);
        }
        entry.allowing(List.of("kmin", "kmax", "pmax"));
        Ecn ecn = new Ecn(ecnBytes(entry.get("kmin")), ecnBytes(entry.get("kmax")), Values.share(entry.get("pmax")));
        if (ecn.kminBytes() > ecn.kmaxBytes()) {
            throw entry.get("kmin").conflict("must not be above kmax, which is " + entry.get("kmax"));
        }
        return ecn;
    }

    /** A time stands for what the port sends in that time, so one threshold suits ports of all rates. */
    private long ecnBytes(Entry entry) {
        boolean isTime = entry.text().matches("(?i)[\\d.]+\\h*[nuµμm]?s(ec)?");
        return isTime ? Math.round(Values.timeNs(entry, 0) * rateBps / 8e9) : bytes(entry);
    }

    static List<Integer> priorityOfDscp(Entry exceptions) {
        exceptions.allowing(IntStream.range(0, DSCPS).mapToObj(String::valueOf).toList());
        Function<Entry, Integer> priority = entry -> Values.integer(entry, 0, TrafficClass.PRIORITIES - 1);
        return IntStream.range(0, DSCPS)
                .mapToObj(dscp -> exceptions.read(String.valueOf(dscp), priority, dscp / 8))
                .toList();
    }

    private static PortSettings.@Nullable WatchdogTimes watchdog(Entry entry) {
        if (!entry.isMapping()) {
            return Values.onOrOff(entry)
                    ? new PortSettings.WatchdogTimes(DEFAULT_WATCHDOG_NS, DEFAULT_WATCHDOG_NS)
                    : null;
        }
        entry.allowing(List.of("detection", "restoration"));
        Function<Entry, Long> timeNs = time -> Values.timeNs(time, 10 * Time.MICROSECOND_NS);
        return new PortSettings.WatchdogTimes(
                entry.read("detection", timeNs, DEFAULT_WATCHDOG_NS),
                entry.read("restoration", timeNs, DEFAULT_WATCHDOG_NS));
    }

    private static long bytes(Entry entry) {
        return Values.bytes(entry, 0, MAX_BYTES);
    }
}
