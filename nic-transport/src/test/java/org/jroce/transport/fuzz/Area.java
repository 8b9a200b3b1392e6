package org.jroce.transport.fuzz;

import org.jroce.transport.memory.Rights;

/** The registered regions. */
enum Area {
    OPEN(1, -1, false),
    READ_ONLY(1, Rights.REMOTE_READ, false),
    WRITE_ONLY(1, Rights.LOCAL_WRITE | Rights.REMOTE_WRITE, true),
    LOCAL_ONLY(1, Rights.LOCAL_WRITE, true),
    /** Open until the input deregisters it, and secret from then on. */
    CLOSING(1, -1, false),
    /** Only {@link FuzzedQp#RC_NO_RIGHTS} is in its domain. */
    FOREIGN(2, -1, true),
    BYSTANDERS(3, -1, true);

    static final Area[] ALL = values();
    static final int BYTES = 2048;

    final int domain;
    final int rights;
    final boolean secret;

    Area(int domain, int rights, boolean secret) {
        this.domain = domain;
        this.rights = rights;
        this.secret = secret;
    }
}
