/**
 * The reliable connection: its requester half, its responder half, and Go-Back-N.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.transport.rc;

import org.jspecify.annotations.NullMarked;
