/**
 * The data path of a test: posting messages, and checking those that arrive.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.perf.traffic;

import org.jspecify.annotations.NullMarked;
