/** Sizes, rates and times as people type and read them. Internal: it may change in any release. */
@NullMarked
package org.jroce.core.units;

import org.jspecify.annotations.NullMarked;
