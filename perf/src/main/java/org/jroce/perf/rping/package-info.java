/**
 * The ping of rdma-core's {@code rping}: a SEND, a READ and a WRITE over a connection made by RDMA CM.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.perf.rping;

import org.jspecify.annotations.NullMarked;
