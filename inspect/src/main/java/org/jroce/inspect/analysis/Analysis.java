package org.jroce.inspect.analysis;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that was found in a capture. The components are keys of the JSON.
 *
 * @param records the file's frames, of every kind
 * @param packets RoCE packets; a GSO batch counts as the packets that it holds
 * @param incidents all of them, of which the first 1000 are among the findings
 * @param extension null, and left out of the JSON, if the capture has neither offers nor feedback
 * @param warning why the file could not be read to its end
 */
public record Analysis(
        long records,
        long packets,
        double seconds,
        Map<String, Long> icrc,
        long marks,
        long cnps,
        long incidents,
        List<ConnectionResult> connections,
        List<CmEntry> cm,
        List<Pauses> pauses,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ExtensionTotals extension,
        List<Finding> findings,
        @Nullable String warning) {
    /** One message of the connection manager. */
    public record CmEntry(long frame, String from, String to, String message) {}

    /**
     * The packets that only jroce's extension has.
     *
     * @param offers the first 1000 of the offer packets
     */
    public record ExtensionTotals(long feedbackPackets, long offerPackets, List<OfferEntry> offers) {}

    /** One offer of the extension, or the answer to one, and what its sender asks for. */
    public record OfferEntry(
            long frame,
            String from,
            ConnectionResult.QpAddress to,
            boolean answer,
            boolean feedback,
            boolean selectiveRepeat) {}

    /** The pause frames of one sender. */
    public record Pauses(String from, List<Integer> priorities, long pauses, long resumes, long firstFrame) {}
}
