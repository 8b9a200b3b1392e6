/**
 * Runs the simulations of a scenario file, for its cases or its sweep, and works out their results.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.run;

import org.jspecify.annotations.NullMarked;
