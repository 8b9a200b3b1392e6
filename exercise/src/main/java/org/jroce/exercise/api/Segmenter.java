package org.jroce.exercise.api;

import java.util.List;

/** Counts packet sequence numbers (PSNs), and cuts the messages of a requester into packets. */
public interface Segmenter {
    /** Where a packet stands in its message. It decides the opcode. */
    enum PlaceInMessage {
        FIRST,
        MIDDLE,
        LAST,
        ONLY
    }

    /**
     * One packet of a message.
     *
     * @param offsetBytes where its payload starts in the message
     * @param padBytes the zeros after its payload
     * @param ackRequest the AckReq bit
     */
    record Segment(
            int psn, PlaceInMessage place, int offsetBytes, int payloadBytes, int padBytes, boolean ackRequest) {}

    /** The PSN that lies this many packets after another one, or before it if the number is negative. */
    int add(int psn, int packets);

    /** How many packets {@code to} lies after {@code from}. It is negative if {@code to} is the earlier one. */
    int distance(int from, int to);

    /** The packets of one message, in the order in which they leave. */
    List<Segment> segment(int firstPsn, int messageBytes, int pathMtuBytes);
}
