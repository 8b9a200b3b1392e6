/**
 * The reliable connection: its requester half, its responder half, and Go-Back-N. A number after "IBA" is a section or
 * a compliance statement of the InfiniBand Architecture Specification, volume 1. Its Annex A17 defines RoCEv2.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.transport.rc;

import org.jspecify.annotations.NullMarked;
