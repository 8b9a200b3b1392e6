/**
 * jroce's public API: RDMA verbs in Java. Start at {@link org.jroce.verbs.Device}, or at
 * {@link org.jroce.verbs.MemoryNetwork} and {@link org.jroce.verbs.DevicePair} for devices in memory.
 *
 * <p>The JVM needs {@code --add-opens java.base/jdk.internal.misc=ALL-UNNAMED}, and from JDK 24 on
 * {@code --enable-native-access=ALL-UNNAMED} keeps it from warning.
 */
@NullMarked
package org.jroce.verbs;

import org.jspecify.annotations.NullMarked;
