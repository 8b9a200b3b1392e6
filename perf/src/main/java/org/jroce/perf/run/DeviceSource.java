package org.jroce.perf.run;

import java.net.InetSocketAddress;
import java.util.Map;
import java.util.OptionalInt;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;

/** Opens the device as the command line describes it. */
public interface DeviceSource {
    /** Opens the device of an engine, counted from 0, with this path MTU or else the largest that is carried. */
    Device open(int engine, OptionalInt pathMtuBytes);

    /** The same, for a server that has several clients at once. */
    default Device open(int engine, OptionalInt pathMtuBytes, DeviceUse use) {
        return open(engine, pathMtuBytes);
    }

    /** Whether all clients must go through one device, as they must to share a line rate or a capture. */
    default boolean governsPort() {
        return false;
    }

    default int engines() {
        return 1;
    }

    /** Whether a server must wait for its client, and {@link #follow} it, before it opens the device. */
    default boolean followsClient() {
        return false;
    }

    /** From now on opens the interface by which this client came to our TCP port, and returns its name. */
    default String follow(int port, InetSocketAddress client) {
        throw new IllegalStateException("this source has its interface already");
    }

    /** Options for the warm-up's devices, chosen so that they run the same code as the real one. */
    default DeviceOptions forWarmUp() {
        return DeviceOptions.builder().threading(Threading.CALLER).build();
    }

    default boolean injectsFaults() {
        return false;
    }

    /** The device's settings, under their keys in the JSON result. */
    default Map<String, Object> settings() {
        return Map.of();
    }
}
