/**
 * The connection manager: it brings QPs together by an exchange of datagrams, in place of a side channel.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.transport.cm;

import org.jspecify.annotations.NullMarked;
