package org.jroce.core.cm;

/** Which message a {@link Rej} or {@link Mra} answers. On the wire, these are 0, 1 and 2. */
public enum Subject {
    REQ,
    REP,
    OTHER;

    static Subject of(int code) {
        return code == 0 ? REQ : code == 1 ? REP : OTHER;
    }

    int code() {
        return this == REQ ? 0 : this == REP ? 1 : 2;
    }
}
