/** Training jobs: ranks that compute, and exchange data in collectives. */
@NullMarked
package org.jroce.fabric.job;

import org.jspecify.annotations.NullMarked;
