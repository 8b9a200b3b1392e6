/**
 * Reads capture files as people make them, and finds the RoCE packets and pause frames in them.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.inspect.capture;

import org.jspecify.annotations.NullMarked;
