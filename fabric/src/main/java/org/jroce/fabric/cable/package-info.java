/**
 * Frames on their way, and the cables that carry them.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.cable;

import org.jspecify.annotations.NullMarked;
