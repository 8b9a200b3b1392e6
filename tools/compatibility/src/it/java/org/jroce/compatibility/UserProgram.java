package org.jroce.compatibility;

import java.io.IOException;
import java.util.List;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.DevicePair;
import org.jroce.verbs.Threading;

/** Uses the first release's API on devices in memory, and ends with an exception at the first wrong result. */
public final class UserProgram {
    /** One use of the API, which gets two new devices. */
    interface UseCase {
        void run(Device first, Device second) throws InterruptedException;
    }

    private UserProgram() {}

    public static void main(String[] arguments) throws InterruptedException, IOException {
        for (Threading threading : List.of(Threading.OWN_THREAD, Threading.CALLER)) {
            DeviceOptions options = DeviceOptions.builder().threading(threading).build();
            for (List<UseCase> group : List.of(TransferCases.ALL, FailureCases.ALL, RdmaCmCases.ALL)) {
                for (UseCase useCase : group) {
                    try (DevicePair pair = DevicePair.open(options, options)) {
                        useCase.run(pair.first(), pair.second());
                    }
                }
            }
            OptionCases.deviceOptions(threading);
        }
        OptionCases.callerRunsTheEngine();
        OptionCases.defaultsAndLimits();
        OptionCases.badValues();
    }
}
