package org.jroce.core.cm;

import org.jroce.core.wire.Service;

/** RDMA CM gives the CM's 64-bit service IDs the look of TCP and UDP ports. They are unrelated to the real ones. */
public final class ServiceId {
    /** What every UD QP that is found by its port uses. */
    public static final int DATAGRAM_QKEY = 0x0123_4567;

    private static final long CONNECTIONS = 0x0106_0000L;
    private static final long DATAGRAMS = 0x0111_0000L;

    private ServiceId() {}

    public static long of(Service service, int port) {
        return (service == Service.UD ? DATAGRAMS : CONNECTIONS) + port;
    }

    public static int port(long serviceId) {
        return (int) serviceId & 0xFFFF;
    }

    public static boolean isForDatagrams(long serviceId) {
        return serviceId - port(serviceId) == DATAGRAMS;
    }

    public static String describe(long serviceId) {
        return isForDatagrams(serviceId) || serviceId - port(serviceId) == CONNECTIONS
                ? "port " + port(serviceId)
                : String.format("service 0x%016x", serviceId);
    }
}
