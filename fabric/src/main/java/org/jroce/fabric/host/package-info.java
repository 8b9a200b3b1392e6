/**
 * A simulated host: the real engine, on a simulated cable.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.host;

import org.jspecify.annotations.NullMarked;
