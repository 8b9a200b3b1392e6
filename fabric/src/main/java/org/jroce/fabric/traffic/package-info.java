/**
 * What the simulated hosts' applications do.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.traffic;

import org.jspecify.annotations.NullMarked;
