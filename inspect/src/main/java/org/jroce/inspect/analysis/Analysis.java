package org.jroce.inspect.analysis;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that was found in a capture. The components are keys of the JSON.
 *
 * @param records the file's frames, of every kind
 * @param packets RoCE packets; a GSO batch counts as the packets that it holds
 * @param incidents all of them, of which the first 1000 are among the findings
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
        List<Finding> findings,
        @Nullable String warning) {
    /** One message of the connection manager. */
    public record CmEntry(long frame, String from, String to, String message) {}

    /** The pause frames of one sender. */
    public record Pauses(String from, List<Integer> priorities, long pauses, long resumes, long firstFrame) {}
}
