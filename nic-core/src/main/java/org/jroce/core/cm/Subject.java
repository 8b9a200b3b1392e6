package org.jroce.core.cm;

/** Which message a {@link Rej} or {@link Mra} answers. */
public enum Subject {
    REQ(0),
    REP(1),
    OTHER(2);

    private final int code;

    Subject(int code) {
        this.code = code;
    }

    static Subject of(int code) {
        return code == REQ.code ? REQ : code == REP.code ? REP : OTHER;
    }

    int code() {
        return code;
    }
}
