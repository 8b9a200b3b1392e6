/**
 * Works out what happened in a capture, in memory that does not grow with it.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.inspect.analysis;

import org.jspecify.annotations.NullMarked;
