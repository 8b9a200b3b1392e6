/** perftest's control channel: the records that two ends exchange over TCP. Internal: it may change in any release. */
@NullMarked
package org.jroce.perf.control;

import org.jspecify.annotations.NullMarked;
