/**
 * Results as tables, for the terminal and for the report.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.lab.table;

import org.jspecify.annotations.NullMarked;
