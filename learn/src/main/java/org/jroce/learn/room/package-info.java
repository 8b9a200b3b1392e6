/**
 * Runs two real NICs in virtual time, on one thread, and records each step that they take.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.learn.room;

import org.jspecify.annotations.NullMarked;
