/**
 * What {@code jroce gen} and the jroce on each host say to each other, one line of JSON at a time.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.gen.protocol;

import org.jspecify.annotations.NullMarked;
