/**
 * Splits a study between processes, keeps its finished runs, and merges them.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.shard;

import org.jspecify.annotations.NullMarked;
