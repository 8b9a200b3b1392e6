/** The bandwidth test: its steps, its measurement and its table. Internal: it may change in any release. */
@NullMarked
package org.jroce.perf.bandwidth;

import org.jspecify.annotations.NullMarked;
