/**
 * What a test is asked to do.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.perf.plan;

import org.jspecify.annotations.NullMarked;
