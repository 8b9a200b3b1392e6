/**
 * Runs one scenario, and says what came of it.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.run;

import org.jspecify.annotations.NullMarked;
