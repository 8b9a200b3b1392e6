/**
 * Finds mistakes in a scenario's settings, without simulating it.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.review;

import org.jspecify.annotations.NullMarked;
