/**
 * Hands an exercise out, and grades it in a JVM of its own.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.exercise.grading;

import org.jspecify.annotations.NullMarked;
