package org.jroce.inspect.capture;

import java.io.IOException;

/** One kind of capture file. */
interface Format {
    /** Describes the next frame, which stays in the window until the next call. Returns false at a clean end. */
    boolean next(Captured into) throws IOException;
}
