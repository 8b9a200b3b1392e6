/**
 * Shows a running device to another process of the same user.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.verbs.internal.stat;

import org.jspecify.annotations.NullMarked;
