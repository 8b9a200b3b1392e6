/**
 * Translates between a scenario and an operator's own settings: SONiC's tables, and those of an mlx5 NIC.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.fabric.site;

import org.jspecify.annotations.NullMarked;
