/**
 * The shape of a network, and the routes through it.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.topology;

import org.jspecify.annotations.NullMarked;
