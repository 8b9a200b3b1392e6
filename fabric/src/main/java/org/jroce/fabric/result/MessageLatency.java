package org.jroce.fabric.result;

/** How long messages took, from when each was posted or due until its completion. */
public record MessageLatency(long messages, double meanUs, double p50Us, double p99Us, double p999Us, double maxUs) {}
