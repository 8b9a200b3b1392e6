/** The AF_XDP link. Internal: it may change in any release. */
@NullMarked
package org.jroce.linux.xdp;

import org.jspecify.annotations.NullMarked;
