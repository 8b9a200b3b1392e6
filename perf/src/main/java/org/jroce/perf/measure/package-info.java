/**
 * Turns the times of posts, completions and arrivals into results, by perftest's rules.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.perf.measure;

import org.jspecify.annotations.NullMarked;
