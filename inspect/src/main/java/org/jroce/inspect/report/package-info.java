/**
 * The analysis of a capture as text, JSON and HTML.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.inspect.report;

import org.jspecify.annotations.NullMarked;
