/** Two NICs that show loss recovery and congestion control with no set-up. Internal: it may change in any release. */
@NullMarked
package org.jroce.demo;

import org.jspecify.annotations.NullMarked;
