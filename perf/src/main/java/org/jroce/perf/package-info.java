/** What the traffic generator's parts share. Internal: it may change in any release. */
@NullMarked
package org.jroce.perf;

import org.jspecify.annotations.NullMarked;
