package org.jroce.cc;

import java.util.stream.Stream;

/** A congestion control threw an exception, or gave a limit that is no number. The message says where. */
public final class ControllerFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** An exception from a method that the algorithm called belongs to the line that called it. */
    private static final String ENGINE_CLASSES = "org\\.jroce\\.(?!cc\\.algorithm).*";

    ControllerFailure(String algorithm, String what) {
        super("the congestion control " + algorithm + " " + what);
    }

    ControllerFailure(String algorithm, Throwable cause) {
        super("the congestion control " + algorithm + " threw " + cause + placeOf(cause), cause);
    }

    private static String placeOf(Throwable cause) {
        return Stream.of(cause.getStackTrace())
                .filter(frame ->
                        frame.getModuleName() == null && !frame.getClassName().matches(ENGINE_CLASSES))
                .findFirst()
                .map(frame ->
                        " in " + frame.getMethodName() + " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
                .orElse("");
    }
}
