/**
 * The course of a test, from opening the device to the last handshake.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.perf.run;

import org.jspecify.annotations.NullMarked;
