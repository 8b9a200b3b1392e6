package org.jroce.gen.protocol;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.jroce.fabric.job.Job;
import org.jroce.fabric.traffic.Messages;
import org.jroce.fabric.traffic.PoissonArrivals;
import org.jroce.fabric.traffic.Workload;
import org.jroce.report.RunFailure;

/** Writes and reads the lines. Each has a mark in front, because a login may print anything before the agent starts. */
public final class Lines {
    /** Raise this whenever a record of this package, or one that it holds, changes. */
    public static final int PROTOCOL = 2;

    private static final String MARK = "jroce-gen ";
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
            .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .addMixIn(Workload.class, WithKind.class);

    static {
        MAPPER.registerSubtypes(Order.class.getPermittedSubclasses());
        MAPPER.registerSubtypes(HostReport.class.getPermittedSubclasses());
        MAPPER.registerSubtypes(Messages.class, PoissonArrivals.class, Job.class);
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    private interface WithKind {}

    private Lines() {}

    public static String of(Object message) {
        try {
            return MARK + MAPPER.writeValueAsString(message);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Empty for a line without the mark. */
    public static <T> Optional<T> parse(String line, Class<T> type) {
        int start = line.indexOf(MARK + "{");
        try {
            return start < 0
                    ? Optional.empty()
                    : Optional.of(MAPPER.readValue(line.substring(start + MARK.length()), type));
        } catch (JsonProcessingException e) {
            throw new RunFailure(
                    "a line from the other jroce cannot be read; are both of one release? " + e.getOriginalMessage(),
                    e);
        }
    }
}
