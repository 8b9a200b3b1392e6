package org.jroce.cc;

import java.util.stream.Stream;

/** A congestion control threw an exception, or gave a limit that is no number. The message says where. */
public final class ControllerFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    ControllerFailure(String algorithm, String what) {
        super("the congestion control " + algorithm + " " + what);
    }

    ControllerFailure(String algorithm, Throwable cause) {
        super("the congestion control " + algorithm + " threw " + cause + placeOf(cause), cause);
    }

    private static String placeOf(Throwable cause) {
        return Stream.of(cause.getStackTrace())
                .filter(frame -> frame.getModuleName() == null)
                .findFirst()
                .map(frame ->
                        " in " + frame.getMethodName() + " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
                .orElse("");
    }
}
