package org.jroce.inspect.analysis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something worth a look.
 *
 * @param connection null, as the PSNs are, if it is not about one packet
 * @param relativePsn counted from the connection's first in the capture
 */
public record Finding(
        String kind,
        @Nullable Integer connection,
        @Nullable Integer psn,
        @Nullable Long relativePsn,
        long packets,
        List<Long> frames,
        String text) {
    static Finding general(String kind, long packets, long frame, String text) {
        return new Finding(kind, null, null, null, packets, frame == 0 ? List.of() : List.of(frame), text);
    }
}
