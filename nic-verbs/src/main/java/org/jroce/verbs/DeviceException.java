package org.jroce.verbs;

import org.jspecify.annotations.Nullable;

/** The host or the network cannot do what was asked. The message says why, and is fit to show to a user. */
public final class DeviceException extends RuntimeException {
    private final boolean missingPrivilege;

    DeviceException(String message, @Nullable Throwable cause, boolean missingPrivilege) {
        super(message, cause);
        this.missingPrivilege = missingPrivilege;
    }

    /** Whether the process lacks CAP_NET_RAW. */
    public boolean isMissingPrivilege() {
        return missingPrivilege;
    }
}
