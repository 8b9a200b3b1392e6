/** The queue pair: its states, its requester half and its responder half. Internal: it may change in any release. */
@NullMarked
package org.jroce.transport.qp;

import org.jspecify.annotations.NullMarked;
