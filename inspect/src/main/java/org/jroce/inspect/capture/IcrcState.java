package org.jroce.inspect.capture;

import java.util.Locale;

/** What a packet's ICRC was found to be. */
public enum IcrcState {
    OK,
    BAD,
    /** The capture kept only the start of the packet. */
    TRUNCATED;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
        return label;
    }
}
