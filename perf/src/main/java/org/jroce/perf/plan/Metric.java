package org.jroce.perf.plan;

/** What a test measures. */
public enum Metric {
    BANDWIDTH,
    LATENCY
}
