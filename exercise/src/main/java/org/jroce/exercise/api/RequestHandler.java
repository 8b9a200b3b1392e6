package org.jroce.exercise.api;

/** The responder of a reliable connection. It decides which SENDs and WRITEs are carried out, and what is answered. */
public interface RequestHandler {
    /** What came of carrying out a packet. */
    enum Execution {
        DONE,
        /** It begins a SEND, and the program has posted no receive request. Nothing was stored. */
        RECEIVER_NOT_READY,
        /** Its R_Key or its address is wrong. Nothing was stored. */
        ACCESS_ERROR
    }

    /** The kinds of negative acknowledgement. */
    enum NakKind {
        SEQUENCE_ERROR,
        RECEIVER_NOT_READY,
        ACCESS_ERROR
    }

    /** A packet that has arrived, and what the NIC can do about it. It is valid only during {@link #onRequest}. */
    interface IncomingRequest {
        int psn();

        /** The AckReq bit. */
        boolean ackRequest();

        /** Whether it is a Last or an Only. */
        boolean endsMessage();

        /** Checks the packet's key and stores its payload. The NIC does not look at its PSN. */
        Execution execute();

        void ack(int psn, int msn);

        void nak(NakKind kind, int psn, int msn);
    }

    /** Called once, with the PSN that the requester will begin with. */
    void start(int firstPsn);

    void onRequest(IncomingRequest request);
}
