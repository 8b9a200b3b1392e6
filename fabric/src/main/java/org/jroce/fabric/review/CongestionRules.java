package org.jroce.fabric.review;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jroce.cc.api.Signal;
import org.jroce.core.units.Units;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.Vlan;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.switching.Ecn;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.switching.QueueSettings;
import org.jroce.fabric.switching.Threshold;
import org.jroce.report.Cells;
import org.jroce.transport.schedule.Arbiter;

/** Whether the senders hear of congestion, by a mark and then a CNP, before a pause or a drop. */
record CongestionRules(NetworkUse use, Remarks remarks) {
    /** Up to how many senders are paused before any mark, and how long the fewest that congest make the queue. */
    private record EarlyPause(Ecn ecn, int mostSenders, int fewestSenders, long queueBytes) {}

    void check(PortGroup ports) {
        if (!use.reliesOnEcn()) {
            return;
        }
        Map<EarlyPause, List<Integer>> early = new LinkedHashMap<>();
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            int queue = priority;
            earlyPause(ports, queue)
                    .ifPresent(pause -> early.computeIfAbsent(pause, absent -> new ArrayList<>())
                            .add(queue));
        }
        early.forEach((pause, queues) -> remarks.add("ecn_after_pfc", ports, describe(ports, pause, queues)));
        List<Integer> dataQueues = use.dataQueuesAt(ports.settings());
        dataQueues.forEach(queue -> checkMarks(ports, queue));
        if (ports.settings().clearsMarks()) {
            remarks.add(
                    "marks_cleared",
                    ports,
                    "the switch takes congestion marks off, so that they never slow a sender. Set its clear_ecn to"
                            + " off.");
        }
        if (dataQueues.stream()
                .anyMatch(queue -> ports.settings().queues().get(queue).ecn() != null)) {
            use.nics().stream()
                    .filter(nic -> nic.algorithm().uses(Signal.CNP))
                    .forEach(nic -> use.dataMarkings().forEach(data -> checkCnps(ports, dataQueues, nic, data)));
        }
    }

    /** PFC counts the bytes of each ingress port, and ECN those of the egress queue, so few senders are the worst. */
    private static Optional<EarlyPause> earlyPause(PortGroup ports, int priority) {
        QueueSettings queue = ports.settings().queues().get(priority);
        Ecn ecn = queue.ecn();
        OptionalInt fewest = fewestToCongest(ports);
        if (ecn == null || queue.pfc() == null || fewest.isEmpty()) {
            return Optional.empty();
        }
        int first = fewest.getAsInt();
        return IntStream.range(first, ports.owner().ratesBps().size())
                .takeWhile(senders -> bytesAtPause(ports, priority, senders) <= ecn.kminBytes())
                .boxed()
                .reduce((some, more) -> more)
                .map(most -> new EarlyPause(ecn, most, first, bytesAtPause(ports, priority, first)));
    }

    /** How many of the switch's other ports it takes to bring more than this one can send. */
    private static OptionalInt fewestToCongest(PortGroup ports) {
        List<Double> othersBps = new ArrayList<>(ports.owner().ratesBps());
        othersBps.remove(Double.valueOf(ports.rateBps()));
        double sumBps = 0;
        for (int senders = 1; senders <= othersBps.size(); senders++) {
            sumBps += othersBps.get(senders - 1);
            if (sumBps > ports.rateBps()) {
                return OptionalInt.of(senders);
            }
        }
        return OptionalInt.empty();
    }

    /** By the highest XOFF of the switch, so that a finding holds whichever ports the senders come in by. */
    private static long bytesAtPause(PortGroup ports, int priority, int senders) {
        return ports.owner().portSettings().stream()
                .map(in -> in.queues().get(priority).pfc())
                .filter(Objects::nonNull)
                .mapToLong(
                        pfc -> bytesWhenFull(pfc.xoff(), senders, ports.owner().sharedBytes()))
                .max()
                .orElseThrow();
    }

    /** What so many users of one threshold hold together. Under a dynamic one, each lowers the others'. */
    private static long bytesWhenFull(Threshold threshold, int users, long sharedBytes) {
        double alphas = users * threshold.alpha();
        return Math.min(sharedBytes, users * threshold.staticBytes() + (long) (sharedBytes * alphas / (1 + alphas)));
    }

    private static String describe(PortGroup ports, EarlyPause pause, List<Integer> queues) {
        boolean isAny = pause.mostSenders == ports.owner().ratesBps().size() - 1;
        return marksOf(queues, pause.ecn) + ", but PFC pauses " + Cells.count(pause.fewestSenders, "sending port")
                + " when the queue holds " + Units.formatBytes(pause.queueBytes) + ". "
                + (isAny
                        ? "No number of senders gets a mark before a pause. "
                        : "It takes " + (pause.mostSenders + 1) + " to get a mark before a pause. ")
                + lowering(queues, pause.ecn, pause.queueBytes) + ", or raise the xoff.";
    }

    private static String marksOf(List<Integer> queues, Ecn ecn) {
        return "ECN in " + Remarks.numbered("queue", queues) + " starts at " + Units.formatBytes(ecn.kminBytes());
    }

    /** To a quarter, which leaves room for what arrives until the senders have slowed down. */
    private static String lowering(List<Integer> queues, Ecn ecn, long fullBytes) {
        String start = Remarks.sizeOfAtLeast(fullBytes / 4);
        return ecn.kminBytes() == ecn.kmaxBytes()
                ? "Lower " + Remarks.keysOf(queues, "ecn") + " to about " + start
                : "Lower " + Remarks.keysOf(queues, "ecn.kmin") + " to about " + start + " and the kmax to "
                        + Remarks.sizeOfAtLeast(fullBytes / 2);
    }

    /** A strict queue is for little traffic, and often has no ECN on purpose. */
    private void checkMarks(PortGroup ports, int priority) {
        QueueSettings queue = ports.settings().queues().get(priority);
        Ecn ecn = queue.ecn();
        long limitBytes = bytesWhenFull(queue.limit(), 1, ports.owner().sharedBytes());
        if (ecn == null && queue.pfc() != null && queue.weight() != Arbiter.STRICT) {
            remarks.add(
                    "no_ecn",
                    ports,
                    "queue " + priority + " is lossless and has no ECN, on which the NICs' congestion control relies."
                            + " Only pauses slow its senders, and they hold other flows too. Set switch.queues."
                            + priority + ".ecn, such as {kmin: 8us, kmax: 32us, pmax: 20%}.");
        } else if (ecn != null && queue.pfc() == null && limitBytes <= ecn.kminBytes()) {
            remarks.add(
                    "ecn_after_drop",
                    ports,
                    marksOf(List.of(priority), ecn) + ", but the queue is full at " + Units.formatBytes(limitBytes)
                            + ", so it never marks. " + lowering(List.of(priority), ecn, limitBytes)
                            + ", or raise the limit.");
        }
    }

    private void checkCnps(PortGroup ports, List<Integer> dataQueues, HostSettings nic, Marking data) {
        PortSettings port = ports.settings();
        int dscp = nic.dcqcn().cnps().dscp();
        Vlan tag = data.vlan() == null ? null : new Vlan(0, nic.dscpMap().priorityOf(dscp));
        int priority = port.priorityOf(dscp, tag);
        int free = dataQueues.contains(TrafficClass.FIRST_STRICT_PRIORITY)
                ? TrafficClass.PRIORITIES - 1
                : TrafficClass.FIRST_STRICT_PRIORITY;
        String cure = port.trustsVlan() && tag == null
                ? "Set switch.trust to dscp, or give the traffic a vlan."
                : "Map DSCP " + dscp + " to " + free + " in switch.dscp, and keep that queue strict and free of data.";
        obstacleToCnps(port, dataQueues, priority)
                .ifPresent(obstacle -> remarks.add(
                        "cnp_queue",
                        ports,
                        "CNPs have DSCP " + dscp + " and so queue " + priority + ", " + obstacle + ". " + cure));
    }

    private static Optional<String> obstacleToCnps(PortSettings port, List<Integer> dataQueues, int priority) {
        QueueSettings own = port.queues().get(priority);
        if (dataQueues.contains(priority)) {
            return Optional.of(
                    "where they wait behind data, and are " + (own.pfc() == null ? "dropped" : "paused") + " with it");
        }
        if (priority == 0 && own.pfc() == null) {
            return Optional.of("which is lossy, and is where a real network's unmarked traffic goes");
        }
        return dataQueues.stream()
                .filter(queue -> port.queues().get(queue).weight() == Arbiter.STRICT)
                .filter(queue -> queue > priority || own.weight() != Arbiter.STRICT)
                .findFirst()
                .map(queue -> "which sends nothing while the strict queue " + queue + " has data");
    }
}
