/**
 * Unix sockets between one user's processes.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.linux.unix;

import org.jspecify.annotations.NullMarked;
