package org.jroce.run;

import org.jroce.linux.sys.Errno;
import org.jroce.transport.memory.Memory;
import org.jroce.transport.memory.Region;
import org.jroce.transport.memory.Rights;
import org.jroce.verbs.internal.core.Pd;

/** The checked arguments of {@code ibv_reg_mr} or {@code ibv_rereg_mr}. */
record Registration(Pd pd, int rights, long iova, Memory memory) {
    private static final int RIGHTS = Rights.LOCAL_WRITE
            | Rights.REMOTE_WRITE
            | Rights.REMOTE_READ
            | Rights.REMOTE_ATOMIC
            | Rights.BIND_WINDOW
            | Rights.ON_DEMAND
            | Rights.FLUSH_GLOBAL;

    // More of ibv_access_flags.
    private static final int HUGETLB = 1 << 7;
    private static final int OPTIONAL_FLAGS = 0x3FF << 20;

    static Registration from(ClientProcess program, Requests.MrAttributes request) {
        Pd pd = program.handles.get(request.pd(), Pd.class);
        long lengthBytes = request.lengthBytes();
        int access = request.access() & ~OPTIONAL_FLAGS & ~HUGETLB;
        ErrnoException.check(
                !Rights.include(access, Rights.FLUSH_PERSISTENT), "jroce knows of no memory that is persistent");
        ErrnoException.check(
                (access & ~RIGHTS & ~Rights.ZERO_BASED) == 0, "the access flags have a bit that means nothing");
        ErrnoException.check(
                !Rights.letPeerWrite(access) || Rights.include(access, Rights.LOCAL_WRITE),
                "remote writes and atomics need IBV_ACCESS_LOCAL_WRITE too");
        // Implicit on-demand paging registers the whole address space, as a length of SIZE_MAX from address 0.
        boolean isImplicit = Rights.include(access, Rights.ON_DEMAND) && request.address() == 0 && lengthBytes == -1;
        ErrnoException.check(
                isImplicit || (lengthBytes >= 0 && lengthBytes <= program.device.limits.regionBytes()),
                "a region holds at most 1 TiB");
        return new Registration(
                pd,
                access & RIGHTS,
                Rights.include(access, Rights.ZERO_BASED) ? 0 : request.iova(),
                program.memoryAt(request.address(), isImplicit ? Long.MAX_VALUE : lengthBytes));
    }

    /** Checks one range of {@code ibv_advise_mr}, and returns where it lies in the program's memory. */
    static long addressOfAdvice(ClientProcess program, Requests.AdviseMr advice) {
        Region region = program.handles.get(advice.pd(), Pd.class).findRegion(advice.lkey());
        if (region == null || !region.allows(Rights.ON_DEMAND)) {
            throw new ErrnoException(Errno.EINVAL, "the L_Key names no region of this PD with on-demand paging");
        }
        ErrnoException.check(
                !advice.isForWriting() || region.allows(Rights.LOCAL_WRITE), Errno.EPERM, "the region is read-only");
        ErrnoException.check(
                region.contains(advice.address(), advice.lengthBytes()),
                Errno.EFAULT,
                "the range is not inside the region");
        return ((RemoteMemoryBuffer.RemoteMemory) region.memory()).addressOf(region.offsetOf(advice.address()));
    }
}
