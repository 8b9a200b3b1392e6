/** The AF_PACKET link. Internal: it may change in any release. */
@NullMarked
package org.jroce.linux.packet;

import org.jspecify.annotations.NullMarked;
