package org.jroce.verbs;

import java.util.Map;
import org.jroce.cc.DcqcnSettings;

/** The parameters of DCQCN congestion control: a preset, with any of its values changed. Immutable. */
public final class Dcqcn {
    final DcqcnSettings settings;

    private Dcqcn(DcqcnSettings settings) {
        this.settings = settings;
    }

    /** The preset {@code software}, which suits the rate and delay of a software link. */
    public static Dcqcn defaults() {
        return new Dcqcn(DcqcnSettings.DEFAULT);
    }

    /** One of {@code software}, {@code paper} and {@code connectx}. */
    public static Dcqcn preset(String name) {
        return new Dcqcn(DcqcnSettings.preset(name));
    }

    /**
     * A copy with one parameter changed, for example {@code with("ai_rate", "40Mbps")}.
     *
     * @throws IllegalArgumentException for an unknown name or a bad value, saying what is allowed
     */
    public Dcqcn with(String name, String value) {
        return new Dcqcn(settings.with(name, value));
    }

    /** Every parameter's value, by name. */
    public Map<String, String> parameters() {
        return settings.asText();
    }

    @Override
    public String toString() {
        return settings.toString();
    }
}
