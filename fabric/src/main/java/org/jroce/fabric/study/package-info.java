/**
 * A scenario file as a whole: its cases or its sweep, run on all cores.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.study;

import org.jspecify.annotations.NullMarked;
