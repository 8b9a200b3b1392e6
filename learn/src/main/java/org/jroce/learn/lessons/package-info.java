/**
 * The lessons. Each has a main, to run it under a debugger.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.learn.lessons;

import org.jspecify.annotations.NullMarked;
