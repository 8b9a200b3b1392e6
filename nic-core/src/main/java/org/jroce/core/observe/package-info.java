/**
 * Counters and trace events: the reason behind each of the engine's decisions.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.core.observe;

import org.jspecify.annotations.NullMarked;
