/**
 * The service behind the stand-in for libibverbs and librdmacm: the part that a kernel driver plays for an RNIC. Start
 * at {@code VerbsService}.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.run;

import org.jspecify.annotations.NullMarked;
