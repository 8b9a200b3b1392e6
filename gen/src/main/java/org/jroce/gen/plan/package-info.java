/**
 * Reads a plan: a scenario, and the real hosts that it is to run on.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.gen.plan;

import org.jspecify.annotations.NullMarked;
