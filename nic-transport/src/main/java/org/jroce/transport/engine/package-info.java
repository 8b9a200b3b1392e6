/**
 * The duty cycle that drives the queue pairs, and the checks on each arriving frame.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.transport.engine;

import org.jspecify.annotations.NullMarked;
