package org.jroce.inspect.analysis;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jroce.core.units.Units;
import org.jroce.inspect.capture.CaptureRecord;
import org.jspecify.annotations.Nullable;

/** Something that went wrong with a PSN. Later packets may show what it really was. */
public final class Incident {
    /** The labels are keys of the JSON. */
    public enum Category {
        /** Missing, and not yet explained. */
        GAP,
        /** Missing, and then sent again. */
        LOST,
        /** Missing, and then there after all. */
        LATE,
        /** Missing, but acknowledged, so it was the capture that lost it. */
        UNCAPTURED,
        /** In the capture, but the responder never got it. */
        LOST_FURTHER_ON,
        DUPLICATE,
        BAD_ICRC,
        /** Sent again although nothing had asked for it. */
        TIMEOUT,
        /** Sent again, in a capture of one direction, which cannot show why. */
        RESENT,
        /** The responder waits for a PSN that the requester does not have. */
        PSN_MISMATCH,
        RNR,
        FATAL_NAK,
        /** Sent again alone, by selective repeat. */
        SELECTIVE_RESEND,
        /** A switch has cut its payload off. */
        TRIMMED;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    final ObservedConnection connection;
    final ObservedStream stream;
    final boolean inResponses;
    final long sequence;
    final long packets;
    final long frame;
    final long timeNs;
    Category kind;
    String detail = "";

    /** The frames that its detail names. */
    List<Long> otherFrames = List.of();

    /** The frame of the NAK, or of the repeated READ request. This and the next two are 0 if there is no such frame. */
    long askedFrame;

    long resentFrame;
    long lateFrame;
    long latePackets;

    /** Of a gap: the first of its PSNs that has never been seen. */
    long firstUnseen;

    /** For a gap: the IP IDs that its packets had when they were first sent, if those are known. */
    @Nullable
    IpIds ipIds;

    long recoveryNs = -1;

    Incident(Category kind, ObservedStream stream, long sequence, long packets, CaptureRecord record) {
        this(kind, stream, sequence, packets, record.number(), record.timeNs());
    }

    Incident(Category kind, ObservedStream stream, long sequence, long packets, long frame, long timeNs) {
        this.kind = kind;
        this.connection = stream.connection;
        this.stream = stream;
        this.inResponses = stream.ofResponses;
        this.sequence = sequence;
        this.packets = packets;
        this.frame = frame;
        this.timeNs = timeNs;
    }

    boolean covers(long other) {
        return other >= sequence && other < sequence + packets;
    }

    /** Returns whether this is the first sight of one of its packets. */
    boolean isFilledBy(long other) {
        boolean fills = covers(other) && other >= firstUnseen;
        firstUnseen = fills ? other + 1 : firstUnseen;
        return fills;
    }

    /** Whether some of a gap's packets have arrived late, or have arrived and are not yet classified. */
    boolean mayHaveComeLate() {
        return latePackets > 0 || (kind == Category.GAP && firstUnseen > sequence);
    }

    Finding toFinding() {
        String which = (inResponses ? "the response with " : "") + "PSN " + connection.psnOf(sequence)
                + String.format(Locale.ROOT, " (%+d)", sequence)
                + (packets > 1 ? ", with the " + (packets - 1) + " after it," : "");
        String text = switch (kind) {
            case GAP -> which + " is missing before frame " + frame + ", and never comes.";
            case LOST ->
                which + " was lost before frame " + frame + "."
                        + (latePackets > 0
                                ? " Of these, " + latePackets + " came late, from frame " + lateFrame + "."
                                : "");
            case LATE ->
                lateFrame == 0
                        ? which + " comes in frame " + frame + ", after packets that were sent later."
                        : which + " is missing before frame " + frame + ", and comes late in frame " + lateFrame + ".";
            case UNCAPTURED ->
                which + " is missing before frame " + frame + " but was acknowledged: the capture dropped it.";
            case RESENT -> which + " is sent again in frame " + frame + ". The other direction would show why.";
            case LOST_FURTHER_ON -> which + " was lost beyond the point of capture.";
            case DUPLICATE ->
                which + " comes " + (detail.isEmpty() ? "twice in a row" : detail) + ", at frame " + frame + ".";
            case BAD_ICRC -> which + " has a bad ICRC in frame " + frame + ": " + detail + ".";
            case TIMEOUT -> which + " is sent again in frame " + frame + " with no NAK before it, " + detail + ".";
            case PSN_MISMATCH -> which + " is what the responder expects in frame " + frame + ", but " + detail + ".";
            case RNR ->
                which + " draws an " + detail + " in frame " + frame + ": the responder had no receive request.";
            case FATAL_NAK -> which + " draws a " + detail + " in frame " + frame + ", which ends the connection.";
            case SELECTIVE_RESEND -> which + " is resent by selective repeat in frame " + frame + ", " + detail + ".";
            case TRIMMED -> which + " is trimmed in frame " + frame + ": a switch had no room for its payload.";
        };
        boolean wasAsked = askedFrame > 0 && kind != Category.RNR;
        // A resend that answers the NAK may start elsewhere, and the PSN is then still missing.
        long resendFrame = kind == Category.GAP ? 0 : resentFrame;
        text += (wasAsked ? " Frame " + askedFrame + " asks for it again." : "")
                + (resendFrame > 0 ? " It is resent in frame " + resendFrame + "." : "")
                + (recoveryNs >= 0 ? " Recovery took " + Units.formatTime(recoveryNs) + "." : "");
        Set<Long> frames = new TreeSet<>(otherFrames);
        frames.addAll(List.of(frame, askedFrame, resendFrame, lateFrame));
        frames.remove(0L);
        text = "Connection " + connection.number + ": " + text;
        int psn = connection.psnOf(sequence);
        return new Finding(kind.label(), connection.number, psn, sequence, packets, List.copyOf(frames), text);
    }
}
