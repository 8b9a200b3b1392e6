/**
 * Results for the terminal, and as JSON and CSV.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.lab.output;

import org.jspecify.annotations.NullMarked;
