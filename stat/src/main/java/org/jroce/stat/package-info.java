/**
 * Shows the running NICs of this user.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.stat;

import org.jspecify.annotations.NullMarked;
