package org.jroce.fabric.scenario;

import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.switching.Ecn;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.switching.QueueSettings;
import org.jroce.fabric.switching.Threshold;
import org.jspecify.annotations.Nullable;

/** The settings of a switch that may differ from port to port. */
record PortReader(long enoughHeadroomBytes, int longestFrameBytes) {
    static final List<String> KEYS = List.of("queues", "trust", "dscp", "watchdog", "clear_ecn");

    private static final List<String> QUEUES = List.of("0", "1", "2", "3", "4", "5", "6", "7", "all");
    private static final List<String> QUEUE_KEYS =
            List.of("pfc", "xoff", "xon", "xon_offset", "headroom", "limit", "ecn", "weight");
    private static final long MAX_BYTES = 1L << 32;
    private static final int DSCPS = 64;
    private static final Threshold DEFAULT_XOFF = Threshold.dynamic(1.0 / 8);
    private static final Threshold DEFAULT_LIMIT = Threshold.dynamic(1);

    /** CNPs have this priority, and must not wait behind the data that they are about. */
    private static final int FIRST_STRICT_PRIORITY = 6;

    /** As in SONiC. */
    private static final long DEFAULT_WATCHDOG_NS = 200 * Time.MILLISECOND_NS;

    PortSettings read(Entry port) {
        Entry queues = port.allowing(KEYS).section("queues").allowing(QUEUES);
        Entry all = queues.section("all").without();
        return new PortSettings(
                IntStream.range(0, TrafficClass.PRIORITIES)
                        .mapToObj(priority -> queue(
                                queues.find(String.valueOf(priority))
                                        .map(own -> all.mergedWith(own.without()))
                                        .orElse(all),
                                priority))
                        .toList(),
                port.find("trust")
                        .map(trust ->
                                Values.oneOf(trust, List.of("dscp", "vlan")).equals("vlan"))
                        .orElse(false),
                priorityOfDscp(port.section("dscp")),
                port.find("clear_ecn").map(Values::onOrOff).orElse(false),
                port.find("watchdog").map(PortReader::watchdog).orElse(null));
    }

    private QueueSettings queue(Entry queue, int priority) {
        queue.allowing(QUEUE_KEYS);
        QueueSettings.Pfc pfc = pfc(queue); // Read in any case, so that a mistake in it shows.
        return new QueueSettings(
                queue.find("pfc").map(Values::onOrOff).orElse(false) ? pfc : null,
                queue.find("limit").map(this::threshold).orElse(DEFAULT_LIMIT),
                queue.find("ecn").map(PortReader::ecn).orElse(null),
                queue.find("weight")
                        .map(weight -> weight.is("strict") ? QueueSettings.STRICT : weight(weight))
                        .orElse(priority >= FIRST_STRICT_PRIORITY ? QueueSettings.STRICT : 1));
    }

    private static int weight(Entry entry) {
        String text = entry.text();
        if (!text.matches("[1-9]\\d{0,3} ?%?")) {
            throw entry.refuse("must be strict, or a whole number from 1 to 9999, not " + Entry.quote(text));
        }
        return Integer.parseInt(text.replaceAll("\\D", ""));
    }

    private QueueSettings.Pfc pfc(Entry queue) {
        Threshold xoff = queue.find("xoff").map(this::threshold).orElse(DEFAULT_XOFF);
        long gapBytes = queue.find("xon_offset").map(PortReader::bytes).orElse(2L * longestFrameBytes);
        Optional<Entry> xon = queue.find("xon");
        if (xon.isPresent()) {
            gapBytes = xoff.staticBytes() - bytes(xon.get());
            if (xoff.alpha() > 0 || gapBytes < 0) {
                throw xon.get()
                        .conflict("needs an xoff in bytes that is no lower. With a dynamic one, give xon_offset");
            }
        }
        long headroomBytes = queue.find("headroom")
                .filter(headroom -> !headroom.is("auto"))
                .map(PortReader::bytes)
                .orElse(enoughHeadroomBytes);
        return new QueueSettings.Pfc(xoff, gapBytes, headroomBytes);
    }

    private Threshold threshold(Entry entry) {
        return entry.isMapping()
                ? Threshold.dynamic(
                        Values.factor(entry.allowing(List.of("alpha")).get("alpha")))
                : Threshold.fixed(Values.bytes(entry, longestFrameBytes, MAX_BYTES));
    }

    private static @Nullable Ecn ecn(Entry entry) {
        if (Values.isOff(entry)) {
            return null;
        }
        if (entry.is("true", "on", "yes")) {
            throw entry.refuse("needs its thresholds: {kmin: 5KB, kmax: 200KB, pmax: 1%}, or one, such as 80KB");
        }
        if (!entry.isMapping()) {
            return new Ecn(bytes(entry), bytes(entry), 1);
        }
        entry.allowing(List.of("kmin", "kmax", "pmax"));
        Ecn ecn = new Ecn(bytes(entry.get("kmin")), bytes(entry.get("kmax")), Values.share(entry.get("pmax")));
        if (ecn.kminBytes() > ecn.kmaxBytes()) {
            throw entry.get("kmin").conflict("must not be above kmax, which is " + entry.get("kmax"));
        }
        return ecn;
    }

    private static List<Integer> priorityOfDscp(Entry exceptions) {
        exceptions.allowing(IntStream.range(0, DSCPS).mapToObj(String::valueOf).toList());
        return IntStream.range(0, DSCPS)
                .mapToObj(dscp -> exceptions
                        .find(String.valueOf(dscp))
                        .map(priority -> Values.integer(priority, 0, TrafficClass.PRIORITIES - 1))
                        .orElse(TrafficClass.priority(TrafficClass.of(dscp, 0))))
                .toList();
    }

    private static PortSettings.@Nullable Watchdog watchdog(Entry entry) {
        if (!entry.isMapping()) {
            return Values.onOrOff(entry) ? new PortSettings.Watchdog(DEFAULT_WATCHDOG_NS, DEFAULT_WATCHDOG_NS) : null;
        }
        entry.allowing(List.of("detection", "restoration"));
        ToLongFunction<String> timeNs = key -> entry.find(key)
                .map(time -> Values.timeNs(time, 10 * Time.MICROSECOND_NS))
                .orElse(DEFAULT_WATCHDOG_NS);
        return new PortSettings.Watchdog(timeNs.applyAsLong("detection"), timeNs.applyAsLong("restoration"));
    }

    private static long bytes(Entry entry) {
        return Values.bytes(entry, 0, MAX_BYTES);
    }
}
