/**
 * Lessons, what a student may change in them, and their steps in a terminal.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.learn;

import org.jspecify.annotations.NullMarked;
