/**
 * What happens to a connection's packets between the transport and the port, beyond standard RoCE: feedback for
 * congestion control, selective repeat and spraying. It numbers packets itself and knows no verbs, so the transport
 * above it stays the specification's, and sees a path that seldom loses a packet.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.transport.delivery;

import org.jspecify.annotations.NullMarked;
