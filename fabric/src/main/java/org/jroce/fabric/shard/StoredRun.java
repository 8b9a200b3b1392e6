package org.jroce.fabric.shard;

import com.fasterxml.jackson.databind.DeserializationFeature;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.run.RunFigures;

/**
 * A finished run, as a shard or a folder holds it.
 *
 * @param packedOutcome the whole outcome as JSON, through gzip and Base64, since a merge holds that of every point and
 *     unpacks only the best; empty for a seed that is never shown in full
 */
record StoredRun(RunFigures figures, String packedOutcome) {
    static StoredRun of(SimOutcome outcome, boolean inFull) {
        return new StoredRun(RunFigures.of(outcome), inFull ? pack(outcome) : "");
    }

    private static String pack(SimOutcome outcome) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            StoredJson.MAPPER.writeValue(out, outcome);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    boolean isInFull() {
        return !packedOutcome.isEmpty();
    }

    /** Empty if it was not kept in full, or if it is damaged. */
    Optional<SimOutcome> outcome() {
        try (InputStream in =
                new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(packedOutcome)))) {
            return Optional.of(StoredJson.MAPPER
                    .readerFor(SimOutcome.class)
                    .without(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                    .readValue(in));
        } catch (IOException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
