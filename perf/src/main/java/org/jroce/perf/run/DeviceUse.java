package org.jroce.perf.run;

import java.time.Duration;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;

/** How a device stands to the other tests of its process. */
public enum DeviceUse {
    /** One test at a time runs its engine. */
    ALONE,
    /**
     * It is for a further client's test. Its engine sleeps when it is idle, since the clients may outnumber the cores.
     */
    BESIDE_OTHERS,
    /** Several tests use it at once, so its engine has a thread of its own. */
    SHARED;

    public DeviceOptions.Builder applyTo(DeviceOptions.Builder options) {
        return switch (this) {
            case ALONE -> options;
            case BESIDE_OTHERS -> options.busyPoll(Duration.ZERO);
            case SHARED -> options.threading(Threading.OWN_THREAD);
        };
    }
}
