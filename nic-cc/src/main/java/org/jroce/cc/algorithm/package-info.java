/**
 * Congestion controls from the literature. Each uses only the public interface, as a plug-in does.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.cc.algorithm;

import org.jspecify.annotations.NullMarked;
