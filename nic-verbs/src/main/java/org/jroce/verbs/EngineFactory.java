package org.jroce.verbs;

import java.util.Locale;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.agrona.concurrent.OffsetEpochNanoClock;
import org.jroce.core.fault.FaultyLinks;
import org.jroce.core.link.CaptureLink;
import org.jroce.core.link.Link;
import org.jroce.core.link.PcapWriter;
import org.jroce.core.observe.TraceListener;
import org.jroce.core.units.Time;
import org.jroce.core.wire.GsoBatch;
import org.jroce.core.wire.PathMtu;
import org.jroce.transport.cm.CmHost;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.engine.EngineMode;
import org.jroce.transport.engine.PfcSettings;
import org.jroce.transport.qp.NicSettings;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;
import org.jspecify.annotations.Nullable;

/** Builds an engine on a port, as the options say. */
final class EngineFactory {
    private static final double ASSUMED_SPEED_BPS = 10e9;

    /** A sleeping thread wakes some 60 us late, and a batch takes about as long to send. */
    private static final long PACER_SLACK_NS = 250 * Time.MICROSECOND_NS;

    /** A turn that ends in one ACK is cheaper than 16 turns that end in one each. */
    private static final int TURN_PACKETS = 16;

    private EngineFactory() {}

    static int pathMtu(Port port, DeviceOptions options) {
        int jethBytes = NicSettings.longestJethBytes(options.congestion, options.extension);
        int carried = PathMtu.forLinkMtu(port.linkMtuBytes() - jethBytes);
        int wanted = options.pathMtuBytes == 0 ? Math.max(carried, PathMtu.MIN_BYTES) : options.pathMtuBytes;
        if (wanted > carried) {
            throw new IllegalArgumentException("a path MTU of " + wanted + " needs a link MTU of at least "
                    + (PathMtu.linkMtuNeeded(wanted) + jethBytes) + (jethBytes > 0 ? " with jroce's extension" : "")
                    + ", and " + port.name() + " has " + port.linkMtuBytes()
                    + (carried == 0 ? "" : ", which carries " + carried));
        }
        return wanted;
    }

    static Engine create(Port port, Port.Attachment attachment, DeviceOptions options, Wiring wiring, CmHost cmHost) {
        Link link = attachment.link();
        try {
            link = wiring.linkWrapper().apply(link);
            FaultyLinks faulty = new FaultyLinks(options.faults, wiring.clock());
            faulty.setDscpMap(options.dscpMap);
            link = options.faults.isEmpty() ? link : faulty.receiving(link);
            if (options.pcap != null) {
                link = new CaptureLink(link, new PcapWriter(options.pcap, new OffsetEpochNanoClock()::nanoTime));
            }
            link = options.faults.isEmpty() ? link : faulty.sending(link);
            return new Engine(
                    settings(port, options),
                    new PfcSettings(options.pfcPriorities, port.mac(), options.pauseStormNs),
                    new EngineMode(
                            options.threading == Threading.OWN_THREAD,
                            options.repliesBeforeAcks,
                            true,
                            cmHost,
                            wiring.externalPosts()),
                    link,
                    attachment.qpns(),
                    wiring.clock(),
                    wiring.random(),
                    wiring.listener() == null ? listener(options.trace) : wiring.listener());

        } catch (RuntimeException e) {
            CloseHelper.quietClose(link);
            throw e;
        }
    }

    private static NicSettings settings(Port port, DeviceOptions options) {
        boolean paced = options.lineRateBps > 0;
        double speedBps = paced ? options.lineRateBps : port.speedBps();
        return new NicSettings(
                options.congestion,
                options.extension,
                speedBps > 0 ? speedBps : ASSUMED_SPEED_BPS,
                options.baseRttNs,
                paced,
                PACER_SLACK_NS,
                options.windowPackets,
                // A GSO batch holds the packets of one QP, so a turn must be long enough to fill one.
                Math.min(
                        options.offload ? GsoBatch.MAX_PACKETS : TURN_PACKETS,
                        paced ? turnPacketsAt(speedBps) : Integer.MAX_VALUE),
                options.dscpMap,
                options.weightsByPriority);
    }

    /** On a slow line a turn is cut to a millisecond, or those that wait for theirs would run into timeouts. */
    private static int turnPacketsAt(double lineRateBps) {
        return (int) Math.max(1, lineRateBps / 1000 / (8 * PathMtu.MAX_BYTES));
    }

    private static @Nullable TraceListener listener(@Nullable Consumer<String> lines) {
        if (lines == null) {
            return null;
        }
        return (timeNs, qpn, event) -> lines.accept(String.format(
                Locale.ROOT,
                "%11.6f %s %s",
                timeNs / 1e9,
                qpn == TraceListener.NO_QP ? "device     " : String.format("QP 0x%06x", qpn),
                event));
    }
}
