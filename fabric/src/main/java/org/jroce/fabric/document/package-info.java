/**
 * A scenario as it was written: a tree of text, in which each entry knows where it came from.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.document;

import org.jspecify.annotations.NullMarked;
