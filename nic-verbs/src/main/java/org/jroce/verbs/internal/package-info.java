/** How sibling modules open a device on a link, clock or seed of their own. Internal: it may change in any release. */
@NullMarked
package org.jroce.verbs.internal;

import org.jspecify.annotations.NullMarked;
