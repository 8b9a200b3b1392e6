/**
 * What the commands share for their output: tables, JSON, HTML pages and packets as text. A page is built as a tree of
 * elements, so a name can only ever be text in it.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.report;

import org.jspecify.annotations.NullMarked;
