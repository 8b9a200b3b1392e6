/** {@code jroce net}: hosts in namespaces of their own, each with the service of {@code jroce run}, on one switch. */
@NullMarked
package org.jroce.net;

import org.jspecify.annotations.NullMarked;
