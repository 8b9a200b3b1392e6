package org.jroce.inspect.capture;

import java.io.IOException;

/** One kind of capture file. */
interface CaptureFormat {
    /** Describes the next frame, which stays in the window until the next call. Returns false at a clean end. */
    boolean next(CaptureRecord into) throws IOException;
}
