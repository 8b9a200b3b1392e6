/**
 * The bytes of a RoCE frame: header flyweights, opcodes, PSN arithmetic and the ICRC.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.core.wire;

import org.jspecify.annotations.NullMarked;
