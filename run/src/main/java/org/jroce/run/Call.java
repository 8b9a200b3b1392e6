package org.jroce.run;

import java.util.Locale;
import org.jroce.linux.sys.Errno;

/** The control calls, numbered in the order of {@code enum call} in the library's {@code protocol.h}. */
enum Call {
    HELLO,
    DESTROY,
    TAKE_EVENT,
    QUERY_DEVICE,
    QUERY_GID,
    OPEN_CONTEXT,
    ALLOC_PD,
    REG_MR,
    REREG_MR,
    CREATE_AH,
    CREATE_COMP_CHANNEL,
    CREATE_CQ,
    CREATE_SRQ,
    MODIFY_SRQ,
    QUERY_SRQ,
    CREATE_QP,
    MODIFY_QP,
    QUERY_QP,
    CREATE_EVENT_CHANNEL,
    CREATE_ID,
    MIGRATE_ID,
    SET_OPTION,
    BIND_ADDR,
    RESOLVE_ADDR,
    RESOLVE_ROUTE,
    INIT_QP_ATTR,
    LISTEN,
    CONNECT,
    ACCEPT,
    REJECT,
    ESTABLISH,
    DISCONNECT;

    static Call of(int number) {
        ErrnoException.check(number >= 0 && number < values().length, Errno.EOPNOTSUPP, "there is no call " + number);
        return values()[number];
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
