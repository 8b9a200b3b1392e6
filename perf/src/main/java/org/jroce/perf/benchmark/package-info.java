/** Benchmarks of the engine itself, over the in-memory link. Internal: it may change in any release. */
@NullMarked
package org.jroce.perf.benchmark;

import org.jspecify.annotations.NullMarked;
