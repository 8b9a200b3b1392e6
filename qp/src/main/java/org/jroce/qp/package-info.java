/**
 * Faces a peer that has neither perftest nor a connection manager, such as a core in an FPGA or in a simulator.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.qp;

import org.jspecify.annotations.NullMarked;
