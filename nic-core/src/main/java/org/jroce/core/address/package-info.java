/** MAC addresses and GIDs. Internal: it may change in any release. */
@NullMarked
package org.jroce.core.address;

import org.jspecify.annotations.NullMarked;
