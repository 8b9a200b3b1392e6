package org.jroce.run;

import org.jroce.linux.sys.Errno;
import org.jroce.transport.memory.Memory;
import org.jroce.transport.memory.Region;
import org.jroce.transport.memory.RegionTable;
import org.jroce.transport.memory.Rights;

/** An {@code ibv_mr}. */
final class HostedRegion extends Held {
    private static final int RIGHTS =
            Rights.LOCAL_WRITE | Rights.REMOTE_WRITE | Rights.REMOTE_READ | Rights.REMOTE_ATOMIC;

    // More of ibv_access_flags.
    private static final int ZERO_BASED = 1 << 5;
    private static final int HUGETLB = 1 << 7;
    private static final int OPTIONAL_FLAGS = 0x3FF << 20;

    private final RegionTable table;
    private final Region first;

    /** What the program asks to have registered. */
    record Terms(HostedPd pd, int rights, long iova, Memory memory) {
        static Terms from(ClientProcess program, Requests.MrAttributes request) {
            HostedPd pd = program.holdings.get(request.pd(), HostedPd.class);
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
                    lengthBytes >= 0 && lengthBytes <= program.adapter.limits.regionBytes(),
                    "a region holds at most 1 TiB");
            return new Terms(
                    pd,
                    access & RIGHTS,
                    (access & ZERO_BASED) == 0 ? request.iova() : 0,
                    program.memoryAt(request.address(), lengthBytes));
        }
    }

    HostedRegion(RegionTable table, Terms terms) {
        super(terms.pd);
        this.table = table;
        this.first = table.register(terms.pd.id, terms.rights, terms.iova, terms.memory);
    }

    Replies.CreatedMr describe() {
        return new Replies.CreatedMr(handle, first.key());
    }

    /** The key stays, since peers have it. */
    HostedRegion change(Terms terms) {
        ErrnoException.check(terms.pd.context.equals(context()), "the PD is of another context");
        table.replace(new Region(first.key(), terms.pd.id, terms.rights, terms.iova, terms.memory));
        needs.set(0, terms.pd).users--;
        terms.pd.users++;
        return this;
    }

    @Override
    void release() {
        table.deregister(first);
    }
}
