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
import org.jroce.inspect.capture.CaptureRecord;
import org.jroce.inspect.capture.IcrcState;
import org.jroce.inspect.drawing.CaptureDrawings;
import org.jroce.report.IcrcHint;
import org.jspecify.annotations.Nullable;

/** Sorts a capture's packets into connections, and keeps what concerns none of them. */
public final class Analyser implements CaptureReader.RecordListener {
    static final int MAX_PAUSING_PORTS = 1000;

    private final @Nullable RecentFrames recentFrames;
    private final Incidents incidents;
    private final Connections connections;
    private final Cnps cnps;
    private final ExtensionAnalyser extension;
    private final CmLog cm;
    private final Map<IcrcState, MutableLong> icrcs = new EnumMap<>(IcrcState.class);
    private final Map<MacAddress, Analysis.Pauses> pauses = new LinkedHashMap<>();
    private final Map<Remark, Count> remarks = new EnumMap<>(Remark.class);
    private final PacketObserver observer;
    private long firstNs = Time.NEVER;
    private long earliestNs = Long.MAX_VALUE;
    private long latestNs = Long.MIN_VALUE;
    private long packets;
    private long cnpCount;

    /** Is called for each packet, after its connection has been looked up. */
    public interface PacketObserver {
        /**
         * @param timeNs since the first record
         * @param place null if it belongs to no connection, or to one that does not show until later
         */
        void onPacket(CaptureRecord record, long timeNs, Packet packet, IcrcState icrc, @Nullable Placement place);
    }

    /**
     * A packet's place in its connection.
     *
     * @param relativePsn 0 for a CNP, feedback or an offer
     */
    public record Placement(int connection, long relativePsn, boolean isOffer) {}

    private enum Remark {
        MARKS("Packets marked CE"),
        MALFORMED("Frames for UDP port 4791 whose lengths contradict each other"),
        CUT_OFF("Frames for UDP port 4791 that end before their headers do, or before their IP length says"),
        BAD_ICRC("Packets with a bad ICRC that belong to no connection"),
        // The name is a key of the JSON, where a "train" is a GSO batch.
        CUT_TRAINS("Segmentation-offload batches that the snap length cut off, whose packets are counted from their"
                + " lengths"),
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

    /** @param drawings gets the frames for an HTML page, or is null if there will be none */
    public Analyser(PacketObserver observer, @Nullable CaptureDrawings drawings) {
        this.observer = observer;
        this.recentFrames = drawings == null ? null : new RecentFrames(drawings);
        this.incidents = new Incidents(recentFrames);
        this.connections = new Connections(incidents);
        this.cnps = new Cnps(connections);
        this.extension = new ExtensionAnalyser(connections);
        this.cm = new CmLog(connections, cnps);
        Stream.of(IcrcState.values()).forEach(state -> icrcs.put(state, new MutableLong()));
    }

    @Override
    public void onPacket(CaptureRecord record, Packet packet, IcrcState icrc) {
        onOther(record);
        packets++;
        requireNonNull(icrcs.get(icrc)).increment();
        observer.onPacket(record, record.timeNs() - firstNs, packet, icrc, place(record, packet, icrc));
    }

    private @Nullable Placement place(CaptureRecord record, Packet packet, IcrcState icrc) {
        if (packet.opcode() == Opcode.CNP) {
            return placeCnp(record, packet, icrc);
        }
        if (packet.opcode() == Opcode.FEEDBACK || extension.isOffer(record, packet)) {
            return placeFeedbackOrOffer(record, packet, icrc);
        }
        boolean isManagement = packet.bth().destinationQp() == Mad.QPN;
        Connections.OneWay way = isManagement ? null : connections.of(record, packet);
        if (way == null) {
            remarkOnStray(record, packet, icrc);
            if (isManagement) {
                cm.onPacket(record, packet);
            } else {
                remark(Remark.UNTRACKED, record);
            }
            if (recentFrames != null) {
                recentFrames.onOtherPacket(record, packet, icrc, false, () -> null);
            }
            return null;
        }
        if (way.capturePoint() != record.capturePoint()) {
            remark(Remark.COPIES, record);
            return null;
        }
        if (packet.isCongestionMarked()) {
            remark(Remark.MARKS, record);
        }
        ObservedConnection connection = way.connection();
        // A hint is slow to work out, so it is left empty for an incident that will not be kept.
        String icrcHint =
                icrc != IcrcState.BAD ? null : incidents.total() < Incidents.MAX_KEPT ? IcrcHint.of(packet) : "";
        int joined = connection.count(record, packet, icrcHint);
        if (joined > 1) {
            remark(Remark.CUT_TRAINS, record);
        }
        if (packet.isExtended()) {
            extension.onNumbered(connection, record, packet, joined);
        } else {
            connection.follow(record, packet, joined);
        }
        if (recentFrames != null) {
            recentFrames.onPacket(record, packet, icrc, connection);
        }
        return new Placement(connection.number, connection.sequenceOf(packet.psn()), false);
    }

    private @Nullable Placement placeFeedbackOrOffer(CaptureRecord record, Packet packet, IcrcState icrc) {
        if (extension.isCopy(record, packet)) {
            remark(Remark.COPIES, record);
            return null;
        }
        remarkOnStray(record, packet, icrc);
        boolean isOffer = packet.opcode() != Opcode.FEEDBACK;
        ObservedConnection connection = isOffer
                ? extension.onOffer(record, packet)
                : extension.onFeedback(record, packet, icrc == IcrcState.BAD);
        if (recentFrames != null) {
            recentFrames.onOtherPacket(record, packet, icrc, isOffer, () -> connection);
        }
        return connection == null ? null : new Placement(connection.number, 0, isOffer);
    }

    private @Nullable Placement placeCnp(CaptureRecord record, Packet cnp, IcrcState icrc) {
        Cnps.Target target = cnps.targetOf(record, cnp);
        if (target.capturePoint != record.capturePoint()) {
            remark(Remark.COPIES, record);
            return null;
        }
        cnpCount++;
        remarkOnStray(record, cnp, icrc);
        ObservedConnection connection = cnps.count(target, record.timeNs());
        if (recentFrames != null) {
            recentFrames.onOtherPacket(
                    record, cnp, icrc, false, () -> connection == null ? cnps.ownerOfHeld(target) : connection);
        }
        return connection == null ? null : new Placement(connection.number, 0, false);
    }

    /** Counts the mark or bad ICRC of a packet that belongs to no connection's PSN stream. */
    private void remarkOnStray(CaptureRecord record, Packet packet, IcrcState icrc) {
        if (packet.isCongestionMarked()) {
            remark(Remark.MARKS, record);
        }
        if (icrc == IcrcState.BAD) {
            remark(Remark.BAD_ICRC, record);
        }
    }

    @Override
    public void onPause(CaptureRecord record, Ethernet ethernet, int priorities, boolean isPause) {
        onOther(record);
        if (recentFrames != null) {
            recentFrames.onPause(record, ethernet, priorities, isPause);
        }
        MacAddress source = ethernet.source();
        Analysis.Pauses old =
                pauses.getOrDefault(source, new Analysis.Pauses(source.toString(), List.of(), 0, 0, record.number()));
        List<Integer> all = IntStream.range(0, TrafficClass.PRIORITIES)
                .filter(priority ->
                        (priorities >> priority & 1) != 0 || old.priorities().contains(priority))
                .boxed()
                .toList();
        if (pauses.size() < MAX_PAUSING_PORTS || pauses.containsKey(source)) {
            long xoffs = old.pauses() + (isPause ? 1 : 0);
            long xons = old.resumes() + (isPause ? 0 : 1);
            pauses.put(source, new Analysis.Pauses(old.from(), all, xoffs, xons, old.firstFrame()));
        }
    }

    @Override
    public void onUnreadable(CaptureRecord record, Packet.Shape shape) {
        onOther(record);
        remark(shape == Packet.Shape.MALFORMED ? Remark.MALFORMED : Remark.CUT_OFF, record);
    }

    @Override
    public void onOther(CaptureRecord record) {
        if (firstNs == Time.NEVER && recentFrames != null) {
            recentFrames.onFirstRecord(record);
        }
        firstNs = firstNs == Time.NEVER ? record.timeNs() : firstNs;
        earliestNs = Math.min(earliestNs, record.timeNs());
        latestNs = Math.max(latestNs, record.timeNs());
    }

    private void remark(Remark remark, CaptureRecord record) {
        remarks.computeIfAbsent(remark, key -> new Count(record.number(), new MutableLong()))
                .packets
                .increment();
    }

    /** The work that pairing requests with responses has taken, in visits to a connection. */
    long pairingVisits() {
        return connections.visits();
    }

    public Analysis finish(CaptureReader.Totals totals) {
        extension.finish();
        cnps.finish();
        connections.finish();
        if (recentFrames != null) {
            recentFrames.finish();
        }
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
                        + (remark == Remark.MARKS && cnpCount == 0 && !extension.hasFeedback()
                                ? " No CNP answers them."
                                : ""))));
        for (Analysis.Pauses sender : pauses.values()) {
            String text = "Pause frames from " + sender.from() + " for the priorities " + sender.priorities() + ": "
                    + sender.pauses() + ", the first in frame " + sender.firstFrame() + ".";
            findings.add(Finding.general("pauses", sender.pauses(), sender.firstFrame(), text));
        }
        if (totals.gsoBatches() > 0) {
            String text = "Segmentation-offload batches: " + totals.gsoBatches()
                    + ". The packets of each share its frame number.";
            findings.add(Finding.general("trains", totals.gsoBatches(), 0, text));
        }
        findings.addAll(extension.findings().toList());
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
                extension.totals(),
                findings,
                totals.warning());
    }
}
