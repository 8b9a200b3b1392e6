/**
 * Shows a test's results: perftest's table, JSON, and HdrHistogram's log.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.perf.report;

import org.jspecify.annotations.NullMarked;
