/**
 * What carries frames: the link interface, and its in-memory, capture and fault forms.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.core.link;

import org.jspecify.annotations.NullMarked;
