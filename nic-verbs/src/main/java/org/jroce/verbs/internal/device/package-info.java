/**
 * What stands behind a device: its port, and the thread that drives its engine.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.verbs.internal.device;

import org.jspecify.annotations.NullMarked;
