/**
 * The verbs, written once: the lifetimes of objects, the states of a QP, and connection set-up. The Java API, the
 * service behind {@code jroce run} and the simulator are fronts that convert their arguments and call these classes.
 * Every method runs on the engine's thread, unless it says otherwise. A bad argument throws
 * {@link IllegalArgumentException}, and a wrong state {@link IllegalStateException}.
 *
 * <p>Internal: it may change in any release.
 */
@NullMarked
package org.jroce.verbs.internal.core;

import org.jspecify.annotations.NullMarked;
