package org.jroce.fabric.result;

/**
 * The slowdown of one twentieth of the finished flows, which are sorted by size.
 *
 * @param unfinished flows of these sizes that had started, and failed or did not finish
 */
public record SlowdownBucket(
        long minBytes, long maxBytes, int flows, int unfinished, double mean, double p50, double p95, double p99) {}
