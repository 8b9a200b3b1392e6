/**
 * {@code --metrics}: serves the counters of NICs, switches and tests to Prometheus.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.stat.metrics;

import org.jspecify.annotations.NullMarked;
