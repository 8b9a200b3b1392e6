/**
 * The lessons as pages, in a file or from a server that runs them again for each change.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.learn.page;

import org.jspecify.annotations.NullMarked;
