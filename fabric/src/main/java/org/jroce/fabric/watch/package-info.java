/**
 * Looks at a running simulation now and then, in memory that does not grow with time.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.watch;

import org.jspecify.annotations.NullMarked;
