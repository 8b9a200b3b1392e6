/**
 * What the kernel knows about interfaces, routes and neighbours, asked over netlink.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.linux.net;

import org.jspecify.annotations.NullMarked;
