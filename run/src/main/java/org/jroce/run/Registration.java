package org.jroce.run;

import org.jroce.linux.sys.Errno;
import org.jroce.transport.memory.Memory;
import org.jroce.transport.memory.Rights;
import org.jroce.verbs.internal.core.Pd;

/** The checked arguments of {@code ibv_reg_mr} or {@code ibv_rereg_mr}. */
record Registration(Pd pd, int rights, long iova, Memory memory) {
    private static final int RIGHTS =
            Rights.LOCAL_WRITE | Rights.REMOTE_WRITE | Rights.REMOTE_READ | Rights.REMOTE_ATOMIC;

    // More of ibv_access_flags.
    private static final int ZERO_BASED = 1 << 5;
    private static final int HUGETLB = 1 << 7;
    private static final int OPTIONAL_FLAGS = 0x3FF << 20;

    static Registration from(ClientProcess program, Requests.MrAttributes request) {
        Pd pd = program.handles.get(request.pd(), Pd.class);
        long lengthBytes = request.lengthBytes();
        int access = request.access() & ~OPTIONAL_FLAGS & ~HUGETLB;
        ErrnoException.check(
                (access & ~RIGHTS & ~ZERO_BASED) == 0,
                Errno.EOPNOTSUPP,
                "there are no memory windows, and no on-demand paging");
        ErrnoException.check(
                (access & (Rights.REMOTE_WRITE | Rights.REMOTE_ATOMIC)) == 0
                        || Rights.include(access, Rights.LOCAL_WRITE),
                "remote writes and atomics need IBV_ACCESS_LOCAL_WRITE too");
        ErrnoException.check(
                lengthBytes >= 0 && lengthBytes <= program.device.limits.regionBytes(), "a region holds at most 1 TiB");
        return new Registration(
                pd,
                access & RIGHTS,
                (access & ZERO_BASED) == 0 ? request.iova() : 0,
                program.memoryAt(request.address(), lengthBytes));
    }
}
