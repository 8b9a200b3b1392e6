package org.jroce.cc;

import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.core.units.Units;

/** Gives a controller's constructor the user's parameters, and notes which ones it asks for. */
final class ParameterReader implements ControllerSetup {
    private final PathFigures path;
    private final Map<String, String> given;
    private final Set<String> asked = new LinkedHashSet<>();

    ParameterReader(PathFigures path, Map<String, String> given) {
        this.path = path;
        this.given = given;
    }

    /** Names are compared in this form. */
    static String normalize(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replace('-', '_');
    }

    Set<String> asked() {
        return asked;
    }

    @Override
    public double lineRateBps() {
        return path.lineRateBps();
    }

    @Override
    public long baseRttNs() {
        return path.baseRttNs();
    }

    @Override
    public int packetBytes() {
        return path.packetBytes();
    }

    @Override
    public double number(String name, double defaultValue) {
        return read(name, defaultValue, Units::parseNumber);
    }

    @Override
    public double fraction(String name, double defaultValue) {
        return read(name, defaultValue, Units::parseFraction);
    }

    @Override
    public double timeNs(String name, double defaultNs) {
        return read(name, defaultNs, text -> (double) Units.parseTimeNs(text));
    }

    @Override
    public double rateBps(String name, double defaultBps) {
        return read(name, defaultBps, Units::parseRateBps);
    }

    @Override
    public double bytes(String name, double defaultBytes) {
        return read(name, defaultBytes, text -> (double) Units.parseBytes(text));
    }

    private double read(String name, double defaultValue, ToDoubleFunction<String> parser) {
        String key = normalize(name);
        asked.add(key);
        String text = given.get(key);
        try {
            return text == null ? defaultValue : parser.applyAsDouble(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(key + ": " + e.getMessage(), e);
        }
    }
}
