/**
 * The part of {@code jroce gen} that runs on each host, and makes its traffic.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.gen.agent;

import org.jspecify.annotations.NullMarked;
