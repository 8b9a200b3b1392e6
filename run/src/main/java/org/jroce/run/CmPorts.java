package org.jroce.run;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Errno;

/** Which RDMA CM ports the programs have bound. A port is taken on all addresses at once. */
final class CmPorts {
    private static final int FIRST_EPHEMERAL = 32_768;
    private static final int EPHEMERAL_PORTS = 28_232;

    private final Map<Long, List<CmOptions>> holders = new HashMap<>();
    private final RandomGenerator random;

    CmPorts(RandomGenerator random) {
        this.random = random;
    }

    /** Returns the port, which it chooses if asked for 0. */
    int bind(Service service, int wanted, CmOptions holder) {
        int port = wanted == 0 ? freePort(service) : wanted;
        List<CmOptions> others = holders.computeIfAbsent(ServiceId.of(service, port), id -> new ArrayList<>());
        ErrnoException.check(
                others.stream().allMatch(other -> other.reusesAddress && holder.reusesAddress),
                Errno.EADDRINUSE,
                "RDMA CM port " + port + " is in use");
        others.add(holder);
        return port;
    }

    void release(Service service, int port, CmOptions holder) {
        holders.computeIfPresent(
                ServiceId.of(service, port), (id, all) -> all.remove(holder) && all.isEmpty() ? null : all);
    }

    private int freePort(Service service) {
        int start = random.nextInt(EPHEMERAL_PORTS);
        return IntStream.range(start, start + EPHEMERAL_PORTS)
                .map(turn -> FIRST_EPHEMERAL + turn % EPHEMERAL_PORTS)
                .filter(port -> !holders.containsKey(ServiceId.of(service, port)))
                .findFirst()
                .orElseThrow(() -> new ErrnoException(Errno.EADDRNOTAVAIL, "no RDMA CM port is free"));
    }
}
