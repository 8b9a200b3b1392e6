/**
 * A shared-buffer switch with ECN and PFC. It runs in a simulation, or between real interfaces.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.switching;

import org.jspecify.annotations.NullMarked;
