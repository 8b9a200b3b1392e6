/** Registered memory and the keys that guard it. Internal: it may change in any release. */
@NullMarked
package org.jroce.transport.memory;

import org.jspecify.annotations.NullMarked;
