/**
 * What every queue pair has, whatever its service: states, work queues, and the parts that build and place messages.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.transport.qp;

import org.jspecify.annotations.NullMarked;
