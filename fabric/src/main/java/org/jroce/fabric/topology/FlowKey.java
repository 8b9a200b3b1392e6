package org.jroce.fabric.topology;

/**
 * What switches choose a connection's way by.
 *
 * @param fromPort numbered as in {@link Topology#hostPorts}
 * @param fiveTupleHash of its packets of data
 */
public record FlowKey(int fromPort, int toPort, long fiveTupleHash) {}
