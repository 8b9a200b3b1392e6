/**
 * Work requests and completions: their records in the rings, and the engine's own copies.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.transport.queue;

import org.jspecify.annotations.NullMarked;
