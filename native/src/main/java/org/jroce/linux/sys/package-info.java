/** The C library, through jnr-ffi. Internal: it may change in any release. */
@NullMarked
package org.jroce.linux.sys;

import org.jspecify.annotations.NullMarked;
