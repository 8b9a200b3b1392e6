package org.jroce.run;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jroce.core.address.Gid;

/**
 * The port's addresses by index. As on Linux, an address keeps its index until it is removed, so the table may have
 * gaps. Indexes 0 and 1 hold the same address, because programs assume index 0 and scripts written for Soft-RoCE assume
 * index 1.
 */
final class GidTable {
    static final Gid EMPTY = new Gid(0, 0);

    private static final int SPARE_ENTRIES = 16;

    /** An update replaces the whole list, so the threads of the control calls can read the list without a lock. */
    private volatile List<Gid> entries;

    /**
     * Index 0 always holds an address of the same family. Otherwise the IPv6 link-local address would take it, because
     * that address returns first when the interface comes up again.
     */
    private final boolean isFirstIpv4;

    GidTable(List<Gid> addresses) {
        isFirstIpv4 = addresses.get(0).isIpv4();
        entries = Collections.nCopies(1 + addresses.size() + SPARE_ENTRIES, EMPTY);
        update(addresses);
    }

    /** If the table is full, further addresses are left out. */
    synchronized void update(List<Gid> addresses) {
        List<Gid> next = new ArrayList<>(entries.subList(1, entries.size()));
        next.replaceAll(gid -> addresses.contains(gid) ? gid : EMPTY);
        for (Gid address : addresses) {
            List<Gid> places = address.isIpv4() == isFirstIpv4 ? next : next.subList(1, next.size());
            if (!next.contains(address) && places.contains(EMPTY)) {
                places.set(places.indexOf(EMPTY), address);
            }
        }
        next.add(0, next.get(0));
        entries = next;
    }

    int size() {
        return entries.size();
    }

    /** Returns {@link #EMPTY} if the index holds no address. */
    Gid get(int index) {
        List<Gid> now = entries;
        return index >= 0 && index < now.size() ? now.get(index) : EMPTY;
    }

    Gid require(int index) {
        Gid gid = get(index);
        ErrnoException.check(
                !gid.equals(EMPTY), "there is no GID " + index + "; 'ibv_devinfo -v' lists those that the device has");
        return gid;
    }

    int indexOf(Gid own) {
        return entries.lastIndexOf(own);
    }
}
