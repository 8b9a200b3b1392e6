package org.jroce.perf.report;

import java.time.Instant;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * What goes with a row besides its rates or latencies.
 *
 * @param time when the row's measurement ended
 * @param counters how far each counter of {@code -W} has moved since the row before
 */
public record Readings(Instant time, OptionalDouble cpuPercent, Map<String, Long> counters) {}
