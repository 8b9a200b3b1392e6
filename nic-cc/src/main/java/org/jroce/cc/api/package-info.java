/**
 * What a congestion control implements: start at {@link org.jroce.cc.api.Controller}. This package is public, and later
 * releases keep what it offers.
 */
@NullMarked
package org.jroce.cc.api;

import org.jspecify.annotations.NullMarked;
