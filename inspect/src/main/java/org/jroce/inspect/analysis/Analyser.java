package org.jroce.inspect.analysis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.collections.MutableLong;
import org.jroce.core.address.MacAddress;
import org.jroce.core.cm.Mad;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.TrafficClass;
import org.jroce.inspect.capture.CaptureReader;
import org.jroce.inspect.capture.Captured;
import org.jroce.inspect.capture.IcrcState;
import org.jspecify.annotations.Nullable;

/** Sorts a capture's packets into connections, and keeps what concerns none of them. */
public final class Analyser implements CaptureReader.Listener {
    private static final int MAX_PAUSING_PORTS = 1000;

    private final Incidents incidents = new Incidents();
    private final Connections connections = new Connections(incidents);
    private final Cnps cnps = new Cnps(connections);
    private final CmLog cm = new CmLog(connections, cnps);
    private final Map<IcrcState, MutableLong> icrcs = new EnumMap<>(IcrcState.class);
    private final Map<MacAddress, Analysis.Pauses> pauses = new LinkedHashMap<>();
    private final Map<Remark, Count> remarks = new EnumMap<>(Remark.class);
    private final Observer observer;
    private long firstNs = Time.NEVER;
    private long earliestNs = Long.MAX_VALUE;
    private long latestNs = Long.MIN_VALUE;
    private long packets;
    private long cnpCount;

    /** Hears of each packet once it has been placed. */
    public interface Observer {
        /**
         * @param timeNs since the first record
         * @param place null if it belongs to no connection, or is a CNP whose connection does not show until later
         */
        void onPacket(Captured record, long timeNs, Packet packet, IcrcState icrc, @Nullable Place place);
    }

    /** @param incidents how many the capture has had, with any that this packet showed */
    public record Place(int connection, long relativePsn, long incidents) {}

    private enum Remark {
        MARKS("Packets marked CE"),
        MALFORMED("Frames for UDP port 4791 whose lengths contradict each other"),
        CUT_OFF("Frames for UDP port 4791 that end before their headers do, or before their IP length says"),
        BAD_ICRC("Packets with a bad ICRC that belong to no connection"),
        CUT_TRAINS("Offload trains that the snap length cut off, whose packets are counted from their lengths"),
        COPIES("Packets seen again at another interface or across a tunnel's end, which count only where they were"
                + " first seen"),
        UNTRACKED(
                "Packets of connections beyond the first " + Connections.MAX_CONNECTIONS + ", which are not followed");

        private final String words;

        Remark(String words) {
            this.words = words;
        }
    }

    private record Count(long firstFrame, MutableLong packets) {}

    public Analyser(Observer observer) {
        this.observer = observer;
        Stream.of(IcrcState.values()).forEach(state -> icrcs.put(state, new MutableLong()));
    }

    @Override
    public void onPacket(Captured record, Packet packet, IcrcState icrc) {
        onOther(record);
        packets++;
        requireNonNull(icrcs.get(icrc)).increment();
        observer.onPacket(record, record.timeNs() - firstNs, packet, icrc, place(record, packet, icrc));
    }

    private @Nullable Place place(Captured record, Packet packet, IcrcState icrc) {
        if (packet.opcode() == Opcode.CNP) {
            return placeCnp(record, packet, icrc);
        }
        boolean isManagement = packet.bth().destinationQp() == Mad.QPN;
        Connections.Way way = isManagement ? null : connections.of(record, packet);
        if (way == null) {
            remarkOnStray(record, packet, icrc);
            if (isManagement) {
                cm.onPacket(record, packet);
            } else {
                remark(Remark.UNTRACKED, record);
            }
            return null;
        }
        if (way.vantage() != record.vantage()) {
            remark(Remark.COPIES, record);
            return null;
        }
        if (packet.isCongestionMarked()) {
            remark(Remark.MARKS, record);
        }
        ObservedConnection connection = way.connection();
        if (connection.onPacket(
                record,
                packet,
                icrc != IcrcState.BAD ? null : incidents.total() < Incidents.MAX_KEPT ? IcrcHint.of(packet) : "")) {
            remark(Remark.CUT_TRAINS, record);
        }
        return new Place(connection.number, connection.sequenceOf(packet.psn()), incidents.total());
    }

    private @Nullable Place placeCnp(Captured record, Packet cnp, IcrcState icrc) {
        Cnps.Target target = cnps.targetOf(record, cnp);
        if (target.vantage != record.vantage()) {
            remark(Remark.COPIES, record);
            return null;
        }
        cnpCount++;
        remarkOnStray(record, cnp, icrc);
        ObservedConnection connection = cnps.count(target, record.timeNs());
        return connection == null ? null : new Place(connection.number, 0, incidents.total());
    }

    /** For a packet that has no place among a connection's PSNs. */
    private void remarkOnStray(Captured record, Packet packet, IcrcState icrc) {
        if (packet.isCongestionMarked()) {
            remark(Remark.MARKS, record);
        }
        if (icrc == IcrcState.BAD) {
            remark(Remark.BAD_ICRC, record);
        }
    }

    @Override
    public void onPause(Captured record, Ethernet ethernet, int priorities, boolean isPause) {
        onOther(record);
        MacAddress source = ethernet.source();
        Analysis.Pauses old =
                pauses.getOrDefault(source, new Analysis.Pauses(source.toString(), List.of(), 0, 0, record.number()));
        List<Integer> all = IntStream.range(0, TrafficClass.PRIORITIES)
                .filter(priority ->
                        (priorities >> priority & 1) != 0 || old.priorities().contains(priority))
                .boxed()
                .toList();
        if (pauses.size() < MAX_PAUSING_PORTS || pauses.containsKey(source)) {
            pauses.put(
                    source,
                    new Analysis.Pauses(
                            old.from(),
                            all,
                            old.pauses() + (isPause ? 1 : 0),
                            old.resumes() + (isPause ? 0 : 1),
                            old.firstFrame()));
        }
    }

    @Override
    public void onUnreadable(Captured record, Packet.Shape shape) {
        onOther(record);
        remark(shape == Packet.Shape.MALFORMED ? Remark.MALFORMED : Remark.CUT_OFF, record);
    }

    @Override
    public void onOther(Captured record) {
        firstNs = firstNs == Time.NEVER ? record.timeNs() : firstNs;
        earliestNs = Math.min(earliestNs, record.timeNs());
        latestNs = Math.max(latestNs, record.timeNs());
    }

    private void remark(Remark remark, Captured record) {
        remarks.computeIfAbsent(remark, key -> new Count(record.number(), new MutableLong()))
                .packets
                .increment();
    }

    /** The work that pairing requests with responses has taken, in visits to a connection. */
    long pairingVisits() {
        return connections.visits();
    }

    public Analysis finish(CaptureReader.Totals totals) {
        cnps.finish();
        connections.finish();
        List<ConnectionResult> results =
                connections.all().stream().map(ObservedConnection::result).toList();
        Map<String, Long> icrcCounts = new LinkedHashMap<>();
        icrcs.forEach((state, count) -> icrcCounts.put(state.label(), count.get()));
        long marks = remarks.containsKey(Remark.MARKS)
                ? remarks.get(Remark.MARKS).packets.get()
                : 0;
        List<Finding> findings = new ArrayList<>();
        remarks.forEach((remark, count) -> findings.add(Finding.general(
                remark.name().toLowerCase(Locale.ROOT),
                count.packets.get(),
                count.firstFrame,
                remark.words + ": " + count.packets + ", the first in frame " + count.firstFrame + "."
                        + (remark == Remark.MARKS && cnpCount == 0 ? " No CNP answers them." : ""))));
        pauses.values()
                .forEach(sender -> findings.add(Finding.general(
                        "pauses",
                        sender.pauses(),
                        sender.firstFrame(),
                        "Pause frames from " + sender.from() + " for the priorities " + sender.priorities() + ": "
                                + sender.pauses() + ", the first in frame " + sender.firstFrame() + ".")));
        if (totals.trains() > 0) {
            findings.add(Finding.general(
                    "trains",
                    totals.trains(),
                    0,
                    "Offload trains: " + totals.trains() + ". The packets of each share its frame number."));
        }
        findings.addAll(Stream.concat(cm.findings(), incidents.findings()).toList());
        return new Analysis(
                totals.records(),
                packets,
                firstNs == Time.NEVER ? 0 : (latestNs - earliestNs) / 1e9,
                icrcCounts,
                marks,
                cnpCount,
                incidents.total(),
                results,
                cm.entries(),
                List.copyOf(pauses.values()),
                findings,
                totals.warning());
    }
}
