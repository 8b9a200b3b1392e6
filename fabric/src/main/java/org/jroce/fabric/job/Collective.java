package org.jroce.fabric.job;

import org.jroce.transport.queue.WorkRequest;

/** The exchanges that a group of ranks can make. Sizes and bus bandwidths are as nccl-tests defines them. */
public enum Collective {
    RING_ALLREDUCE("ring-allreduce"),
    TREE_ALLREDUCE("tree-allreduce"),
    ALLGATHER("allgather"),
    REDUCE_SCATTER("reduce-scatter"),
    ALL_TO_ALL("all-to-all"),

    /** Each stage of a pipeline but the last sends to the one after it. */
    SEND_NEXT("send-next"),

    SEND_PREVIOUS("send-previous");

    private final String label;

    Collective(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    public boolean isRing() {
        return this == RING_ALLREDUCE || this == ALLGATHER || this == REDUCE_SCATTER;
    }

    boolean isSend() {
        return this == SEND_NEXT || this == SEND_PREVIOUS;
    }

    /** The bus bandwidth over the algorithm bandwidth: the least share of the size that each rank must send. */
    public double busFactor(int ranks) {
        return switch (this) {
            case RING_ALLREDUCE, TREE_ALLREDUCE -> 2.0 * (ranks - 1) / ranks;
            case ALLGATHER, REDUCE_SCATTER, ALL_TO_ALL -> (ranks - 1.0) / ranks;
            case SEND_NEXT, SEND_PREVIOUS -> 1;
        };
    }

    /** No chunk may be longer than the longest message. */
    public long maxSizeBytes(int ranks) {
        return (long) WorkRequest.MAX_MESSAGE_BYTES * (isSend() ? 1 : ranks);
    }
}
