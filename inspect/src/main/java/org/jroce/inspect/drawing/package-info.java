/** What the HTML page draws of a capture. It is collected in one pass, and its size has a bound. */
@NullMarked
package org.jroce.inspect.drawing;

import org.jspecify.annotations.NullMarked;
