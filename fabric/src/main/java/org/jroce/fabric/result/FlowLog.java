package org.jroce.fabric.result;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.LongArrayList;
import org.jroce.core.units.Time;

/**
 * The start, the size and the completion time of each flow of a trace, and of each message of Poisson traffic. There
 * may be millions, so each is only a place in some lists of numbers. The log of a finished run can be stored as JSON
 * and read back.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
public final class FlowLog {
    public static final int MAX_FLOWS = 10_000_000;
    public static final long MAX_FLOW_BYTES = 100_000_000_000L;

    /** The {@code dport} of ordinary traffic in HPCC's files, which its analysis script selects by default. */
    public static final int USUAL_PORT = 100;

    /** The number of a flow that did not fit. */
    public static final int NOT_LOGGED = -1;

    /** Stands for the completion time of a flow whose QP failed. */
    public static final long FAILED = -2;

    private static final long PENDING = -1;

    private final List<Source> sources = new ArrayList<>();
    private final transient Map<Source, Integer> sourceNumbers = new HashMap<>();
    private final IntArrayList sourceOf = new IntArrayList();
    private final IntArrayList receivers = new IntArrayList();
    private final IntArrayList ports = new IntArrayList();
    private final LongArrayList sizesBytes = new LongArrayList();
    private final LongArrayList startsNs = new LongArrayList();
    private final LongArrayList idealsNs = new LongArrayList();
    private final LongArrayList fctsNs = new LongArrayList();
    private long notLogged;
    private boolean heldBack;
    private long endNs = Time.NEVER;

    /** What many flows have in common. */
    public record Source(int from, String tenant, int priority) {}

    /** What had become of a flow when the run ended. */
    public enum Fate {
        FINISHED,
        UNFINISHED,
        FAILED,
        NOT_STARTED
    }

    /** @param idealNs 0 if there is no route */
    public int add(Source source, int to, int port, long bytes, long startNs, long idealNs) {
        sourceOf.addInt(sourceNumbers.computeIfAbsent(source, fresh -> {
            sources.add(fresh);
            return sources.size() - 1;
        }));
        receivers.addInt(to);
        ports.addInt(port);
        sizesBytes.addLong(bytes);
        startsNs.addLong(startNs);
        idealsNs.addLong(idealNs);
        fctsNs.addLong(PENDING);
        return size() - 1;
    }

    /** Traffic without an end asks this first, so that a long run takes bounded memory. A refusal is counted. */
    public boolean admitsOneMore() {
        notLogged += size() < MAX_FLOWS ? 0 : 1;
        return size() < MAX_FLOWS;
    }

    /** @param fctNs or {@link #FAILED} */
    public void end(int flow, long fctNs) {
        if (flow != NOT_LOGGED) {
            fctsNs.setLong(flow, fctNs);
        }
    }

    /** A flow that was due had to wait for a connection. */
    public void onHeldBack() {
        heldBack = true;
    }

    public void onRunEnded(long nowNs) {
        endNs = nowNs;
    }

    public boolean wasAnyHeldBack() {
        return heldBack;
    }

    public long notLogged() {
        return notLogged;
    }

    public int size() {
        return fctsNs.size();
    }

    public Source source(int flow) {
        return sources.get(sourceOf.getInt(flow));
    }

    public int to(int flow) {
        return receivers.getInt(flow);
    }

    public int port(int flow) {
        return ports.getInt(flow);
    }

    public long bytes(int flow) {
        return sizesBytes.getLong(flow);
    }

    public long startNs(int flow) {
        return startsNs.getLong(flow);
    }

    public long idealNs(int flow) {
        return idealsNs.getLong(flow);
    }

    /** Only of a flow that has finished. */
    public long fctNs(int flow) {
        return fctsNs.getLong(flow);
    }

    public Fate fate(int flow) {
        if (fctNs(flow) == PENDING) {
            return startNs(flow) > endNs ? Fate.NOT_STARTED : Fate.UNFINISHED;
        }
        return fctNs(flow) == FAILED ? Fate.FAILED : Fate.FINISHED;
    }

    /** At least 1. For a flow that has not finished, it is what the flow had reached when the run ended. */
    public double slowdown(int flow) {
        long timeNs = fate(flow) == Fate.FINISHED ? fctNs(flow) : endNs - startNs(flow);
        return idealNs(flow) == 0 ? 1 : Math.max(1, (double) timeNs / idealNs(flow));
    }
}
