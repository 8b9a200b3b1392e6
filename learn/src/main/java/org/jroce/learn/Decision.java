package org.jroce.learn;

import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.cm.Mad;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.TraceEvent;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Syndrome;

/**
 * One of the engine's trace events, in words.
 *
 * @param where the methods that led to the event, the outermost first
 */
public record Decision(TraceEvent event, String where) {
    private static final int METHODS_SHOWN = 3;
    private static final Map<String, String> STATES = Map.of(
            "INIT", "takes receive requests, but no packets",
            "RTR", "takes packets, but sends no requests",
            "RTS", "sends requests too");

    /** Call this from inside the engine, because it reads the engine's methods from the stack. */
    static Decision here(TraceEvent event) {
        List<StackWalker.StackFrame> frames = StackWalker.getInstance()
                .walk(stack -> stack.filter(frame -> frame.getClassName().matches("org\\.jroce\\.(transport|cc)\\..*")
                                && !frame.getMethodName().contains("$"))
                        .filter(frame -> !frame.getClassName().matches(".*\\.(Transmitter|Scheduler|Timers|Engine)"))
                        .limit(METHODS_SHOWN)
                        .toList());
        StringJoiner where = new StringJoiner(" > ");
        String owner = "";
        for (int i = frames.size() - 1; i >= 0; i--) {
            String type = StringUtils.substringAfterLast(frames.get(i).getClassName(), '.')
                    .replace('$', '.');
            where.add((type.equals(owner) ? "" : type + ".") + frames.get(i).getMethodName());
            owner = type;
        }
        return new Decision(event, where.toString());
    }

    public String why() {
        if (event instanceof TraceEvent.Sent sent) {
            return whySent(sent.packet());
        } else if (event instanceof TraceEvent.Received) {
            return "Its lengths, ICRC, partition and addresses are right, so its QP gets it.";
        } else if (event instanceof TraceEvent.Accepted accepted) {
            return "PSN " + accepted.psn() + " is in order and passes every check, so it is carried out.";
        } else if (event instanceof TraceEvent.Acknowledged known) {
            return "All up to PSN " + known.lastPsn() + " has arrived, and need never be sent again.";
        } else if (event instanceof TraceEvent.Dropped dropped) {
            return whyDropped(dropped.reason()) + " That counts as "
                    + dropped.reason().label() + ".";
        } else if (event instanceof TraceEvent.StateChanged change && STATES.containsKey(change.state())) {
            return "In " + change.state() + " a QP " + STATES.get(change.state()) + ".";
        } else if (event instanceof TraceEvent.Congested) {
            return "It was marked on the way, so its sender is owed a CNP.";
        } else if (event instanceof TraceEvent.WentBack back) {
            return "It goes back to PSN " + back.psn() + " and sends " + back.packets() + " again. That counts as "
                    + back.cause().label() + ": " + back.cause().meaning() + ".";
        }
        String words = StringUtils.capitalize(event.toString());
        return words.endsWith(".") ? words : words + ".";
    }

    private static String whyDropped(Counter reason) {
        return switch (reason) {
            case DUPLICATE_REQUEST ->
                "This PSN has come before, so memory is left as it is, and only the answer is sent.";
            case OUT_OF_SEQUENCE, EARLY_RESPONSE -> "A packet before it is missing, so it is dropped too.";
            default -> "It is dropped, like all " + reason.meaning() + ".";
        };
    }

    private static String whySent(Packet packet) {
        return switch (packet.opcode().operation()) {
            case ACK ->
                Syndrome.isAck(packet.aeth().syndrome())
                        ? "An ACK is due. It answers for all earlier PSNs too."
                        : "A NAK is due. It also acknowledges all before its PSN.";
            case READ_RESPONSE -> "A READ is waiting for this part of its data, which is read from memory now.";
            case ATOMIC_ACK -> "An atomic is waiting for its result, which was saved when it was carried out.";
            case CNP -> "A mark is unanswered, and the least interval since the last CNP has passed.";
            default ->
                packet.bth().destinationQp() == Mad.QPN
                        ? "The connection manager has a message for its peer's QP 1."
                        : "The send queue has work, and nothing holds this packet back.";
        };
    }
}
