/**
 * The HTML report. It is built as a tree of elements, so that a name can only ever be text in it.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.lab.report;

import org.jspecify.annotations.NullMarked;
