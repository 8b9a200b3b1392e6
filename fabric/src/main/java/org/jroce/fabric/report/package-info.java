/**
 * The results of a simulation as text, JSON, CSV and HTML.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.report;

import org.jspecify.annotations.NullMarked;
