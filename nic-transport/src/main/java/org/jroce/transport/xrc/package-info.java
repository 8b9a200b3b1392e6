/**
 * The extended reliable connection (IBA Annex A14). It is RC in one direction, and each request names a shared receive
 * queue. One connection so reaches every process of a host.
 */
@NullMarked
package org.jroce.transport.xrc;

import org.jspecify.annotations.NullMarked;
