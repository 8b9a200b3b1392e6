/**
 * What a simulation measured. The records' components are the keys of the JSON, so none may change.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.result;

import org.jspecify.annotations.NullMarked;
