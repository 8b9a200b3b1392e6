/**
 * Runs a scenario's traffic on real hosts, and reports it as the simulator does.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.gen;

import org.jspecify.annotations.NullMarked;
