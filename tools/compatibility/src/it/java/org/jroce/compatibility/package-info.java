/**
 * The programs that {@code tools/check-compatibility} runs. They stand for a user's code that nobody will edit again,
 * so they use only the API of the first release. If one fails after a change to jroce, fix jroce and not the program.
 */
@NullMarked
package org.jroce.compatibility;

import org.jspecify.annotations.NullMarked;
