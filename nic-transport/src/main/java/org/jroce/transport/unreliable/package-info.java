/**
 * The unreliable connection and the unreliable datagram: no ACKs and no resends.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.transport.unreliable;

import org.jspecify.annotations.NullMarked;
