/**
 * Finds the faults in a host's set-up that would keep RoCE from working.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.doctor;

import org.jspecify.annotations.NullMarked;
