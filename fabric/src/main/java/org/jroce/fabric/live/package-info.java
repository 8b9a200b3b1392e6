/**
 * The simulator's switch between real interfaces, with its clock held to the real one.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.live;

import org.jspecify.annotations.NullMarked;
