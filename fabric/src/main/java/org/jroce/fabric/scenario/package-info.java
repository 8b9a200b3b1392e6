/**
 * Turns what a scenario says into the settings of a simulation, and checks it all first.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.scenario;

import org.jspecify.annotations.NullMarked;
