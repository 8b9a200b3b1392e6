/** Who sends when: timers, the transmit scheduler and the send window. Internal: it may change in any release. */
@NullMarked
package org.jroce.transport.schedule;

import org.jspecify.annotations.NullMarked;
