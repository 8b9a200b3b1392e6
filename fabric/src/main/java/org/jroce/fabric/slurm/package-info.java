/**
 * Runs the shards of a study as a Slurm job array.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.slurm;

import org.jspecify.annotations.NullMarked;
