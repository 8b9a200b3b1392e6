/**
 * Loads a user's congestion control from a source file or a jar.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.verbs.internal.plugin;

import org.jspecify.annotations.NullMarked;
