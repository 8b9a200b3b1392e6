/**
 * The messages of the connection manager, which travel as management datagrams between the QPs numbered 1.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.core.cm;

import org.jspecify.annotations.NullMarked;
