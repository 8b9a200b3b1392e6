/**
 * Cables a scenario's hosts and switches together, routes between them, and breaks what it says to break.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.network;

import org.jspecify.annotations.NullMarked;
