/** The jroce command: it parses, wires up and prints. Internal: it may change in any release. */
@NullMarked
package org.jroce.cli;

import org.jspecify.annotations.NullMarked;
