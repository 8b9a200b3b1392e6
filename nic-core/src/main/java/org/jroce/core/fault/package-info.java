/**
 * Faults that a user plants in chosen packets.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.core.fault;

import org.jspecify.annotations.NullMarked;
