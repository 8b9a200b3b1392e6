/**
 * What is shared with another process: its memory, and descriptors that it can poll.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.linux.process;

import org.jspecify.annotations.NullMarked;
