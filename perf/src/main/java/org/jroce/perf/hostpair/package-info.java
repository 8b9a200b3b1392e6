/**
 * Two NICs in one process, for the demo and for warming up.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.perf.hostpair;

import org.jspecify.annotations.NullMarked;
