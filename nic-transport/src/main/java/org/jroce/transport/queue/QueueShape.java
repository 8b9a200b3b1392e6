package org.jroce.transport.queue;

/** How many requests a work queue holds, and how large each may be. */
public record QueueShape(int depth, int maxScatterEntries, int maxInlineBytes) {}
