/**
 * Virtual time, in picoseconds, since a frame lasts only a few nanoseconds at 400 Gb/s.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.clock;

import org.jspecify.annotations.NullMarked;
