/**
 * What every exercise has: rules, tests, and a bench on which a student's part of the NIC carries traffic.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.exercise;

import org.jspecify.annotations.NullMarked;
