package org.jroce.exercise.api;

/** The requester of a reliable connection. It decides which packet leaves next, and when to go back. */
public interface Retransmitter {
    /** At most this many packets may have left and not be acknowledged. */
    int WINDOW_PACKETS = 8;

    /** How often to go back without progress before giving up. */
    int RETRIES = 7;

    /** From {@link #nextPsn}: there is nothing that may be sent now. */
    int NONE = -1;

    /** What the NIC does for you. */
    interface RequesterNic {
        /** Makes {@link #onTimeout} be called in 100 us. A timer that is running starts again. */
        void startTimer();

        /** It does no harm if the timer is off. */
        void stopTimer();

        /** All packets up to and including this one have arrived. Their messages complete, and their memory is free. */
        void release(int psn);

        /** Fails the oldest message with "retry exceeded", and the QP with it. */
        void giveUp();
    }

    /** Called once, with the PSN of the first packet. */
    void start(RequesterNic nic, int firstPsn);

    /** The program has posted a message of this many packets. Their PSNs follow those of the message before it. */
    void onPosted(int packets);

    /**
     * The link is free. The NIC builds the packet with the PSN that you return, and sends it at once. After
     * {@link #NONE}, it asks again when it has called one of your other methods.
     */
    int nextPsn();

    void onAck(int psn);

    /** A sequence NAK, with the PSN that the responder expects. */
    void onNak(int psn);

    /** The timer has run out, and is off. */
    void onTimeout();
}
