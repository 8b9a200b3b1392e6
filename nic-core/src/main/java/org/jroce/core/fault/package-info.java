/**
 * Drops, duplicates, delays, reorders, corrupts and marks packets on purpose, for {@code --fault}, the demo, the
 * lessons, the simulator and the tests.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.core.fault;

import org.jspecify.annotations.NullMarked;
