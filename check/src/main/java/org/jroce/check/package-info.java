/**
 * Plays one end of a connection packet by packet, against stock perftest or a bare core, and judges what the peer does.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.check;

import org.jspecify.annotations.NullMarked;
