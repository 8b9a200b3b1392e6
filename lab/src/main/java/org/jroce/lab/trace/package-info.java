/**
 * Packets as short lines of text, which ladders show and checks are written in.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.lab.trace;

import org.jspecify.annotations.NullMarked;
