/**
 * Congestion control: a controller, DCQCN by default, chooses a rate, and a pacer enforces it. Time is always passed
 * in.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.cc;

import org.jspecify.annotations.NullMarked;
