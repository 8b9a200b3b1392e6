/**
 * perftest's handshake, over TCP or over a connection made by RDMA CM.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.perf.control;

import org.jspecify.annotations.NullMarked;
