/**
 * The exercises. Each puts a student's class into a NIC, and follows it with a model of its rules.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.exercise.parts;

import org.jspecify.annotations.NullMarked;
