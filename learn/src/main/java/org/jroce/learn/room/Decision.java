package org.jroce.learn.room;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.cm.Mad;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.TraceEvent;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/**
 * What the engine or a switch decided, in words.
 *
 * @param event null if there is none, as in a switch
 * @param calls the methods that led to it, the outermost first
 */
public record Decision(@Nullable TraceEvent event, String why, List<SourceLine> calls) {
    private static final Pattern DECIDING_CLASS =
            Pattern.compile("org\\.jroce\\.(transport|cc)\\.(?!.*\\.(Transmitter|Scheduler|Timers|Engine)$).*");
    private static final int METHODS_SHOWN = 3;
    private static final Map<String, String> STATES = Map.of(
            "INIT", "takes receive requests, but no packets",
            "RTR", "takes packets, but sends no requests",
            "RTS", "sends requests too");

    /** Call this from inside the engine, because it reads the engine's methods from the stack. */
    static Decision here(TraceEvent event) {
        List<SourceLine> calls = StackWalker.getInstance()
                .walk(stack -> stack.filter(frame ->
                                DECIDING_CLASS.matcher(frame.getClassName()).matches()
                                        && !frame.getMethodName().contains("$"))
                        .limit(METHODS_SHOWN)
                        .map(frame ->
                                new SourceLine(frame.getClassName(), frame.getMethodName(), frame.getLineNumber()))
                        .collect(Collectors.toCollection(ArrayList::new)));
        Collections.reverse(calls);
        return new Decision(event, explain(event), calls);
    }

    /** For what has no trace event. */
    static Decision inMethod(String why, String className, String method) {
        return new Decision(null, why, List.of(new SourceLine(className, method, 0)));
    }

    /** Such as {@code Responder.onRequest > onOutOfSequence}. */
    public String where() {
        StringJoiner where = new StringJoiner(" > ");
        String owner = "";
        for (SourceLine call : calls) {
            where.add((call.typeName().equals(owner) ? "" : call.typeName() + ".") + call.method());
            owner = call.typeName();
        }
        return where.toString();
    }

    private static String explain(TraceEvent event) {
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
        } else if (event instanceof TraceEvent.WentBack back && back.cause() == Counter.PORT_HELD_TIMEOUT_ERR) {
            return "The port has taken none of this QP's packets for a whole ACK timeout. That uses a retry,"
                    + " and counts as "
                    + back.cause().label() + ".";
        } else if (event instanceof TraceEvent.WentBack back) {
            return "It goes back to PSN " + back.psn() + " and will send " + back.packets() + " again. That counts as "
                    + back.cause().label() + ": " + back.cause().meaning() + ".";
        } else if (event instanceof TraceEvent.Paused pause && !pause.sent()) {
            return "The port obeys: every QP of that priority waits for as long as the frame says, and a time"
                    + " of 0 frees them.";
        } else if (event instanceof TraceEvent.Noted noted) {
            return "Number " + Integer.toUnsignedString(noted.subject()) + " counts as "
                    + noted.reason().label() + ": " + noted.reason().meaning() + ".";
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
        if (ExtensionOffer.isOffer(packet)) {
            return "Each end says what it wants beyond standard RoCE. Another card takes this for a stale ACK.";
        } else if (packet.isExtended() && packet.jeth().attempt() > 0 && packet.opcode() != Opcode.FEEDBACK) {
            return "It is taken for lost, so its copy goes again, and nothing else does.";
        }
        return switch (packet.opcode().operation()) {
            case FEEDBACK -> "Packets have arrived. This names the first that is missing, and those beyond it.";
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
