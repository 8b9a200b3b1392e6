package org.jroce.fabric.site;

import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.cc.DcqcnSettings;
import org.jroce.cc.Mlx5Parameter;

/** mlx5's DCQCN parameters, from a listing of sysfs or debugfs, from mlxconfig, or from the commands that set them. */
final class DcqcnDump {
    static final DcqcnSettings CONNECTX = DcqcnSettings.preset("connectx");

    private static final String PATH = "((?:\\S*/)?\\w+)";
    private static final String VALUE = "(?:\\w+\\()?\\d\\w*\\)?";
    private static final Pattern WRITTEN =
            Pattern.compile("\\becho ['\"]?(\\w+)['\"]? ?(?:>|\\| ?(?:sudo )?tee) ?['\"]?" + PATH);

    /** {@code mlxconfig -e} prints three values: the default, the current one, and that of the next boot. */
    private static final Pattern LISTED = Pattern.compile("(?:[*>] ?)?" + PATH + "(?: ?[:=] ?| )(?:" + VALUE + " (?="
            + VALUE + " " + VALUE + "$))?(" + VALUE + ")(?: .*)?");

    /** As {@code cat} and {@code tail} leave it, with the value on the next line. */
    private static final Pattern NAMED = Pattern.compile("(?:.*\\bcat |==> )?" + PATH + "(?::| <==)?");

    private static final Pattern ENABLE = Pattern.compile("(?:.*/)?(?:roce_[rn]p/)?enable/([0-7])");
    private static final Pattern OF_DCQCN =
            Pattern.compile("(?i).*(roce_[rn]p/|cc_params/).*|(rp|np|cnp|roce_cc)_\\w+");
    private static final int LONGEST_LINE = 500;

    private final Caveats caveats;
    private final Map<Mlx5Parameter, Long> values = new EnumMap<>(Mlx5Parameter.class);
    private final Map<Integer, Boolean> reactsByPriority = new TreeMap<>();
    private final Set<String> unknown = new TreeSet<>();
    private String awaitedPath = "";

    DcqcnDump(Caveats caveats) {
        this.caveats = caveats;
    }

    /** Returns whether the line gives a parameter. Its blanks must be single spaces. */
    boolean read(String file, String line) {
        if (line.isEmpty() || line.length() > LONGEST_LINE) {
            return false;
        }
        String path = awaitedPath;
        awaitedPath = "";
        if (line.matches(VALUE)) {
            return set(file, path, line);
        }
        Matcher written = WRITTEN.matcher(line);
        if (written.find()) {
            return set(file, written.group(2), written.group(1));
        }
        Matcher listed = LISTED.matcher(line);
        if (listed.matches()) {
            return set(file, listed.group(1), listed.group(2));
        }
        Matcher named = NAMED.matcher(line);
        awaitedPath = named.matches() ? named.group(1) : "";
        return false;
    }

    private boolean set(String file, String path, String value) {
        String name = path.substring(path.lastIndexOf('/') + 1);
        Optional<Mlx5Parameter> parameter = Mlx5Parameter.find(name);
        Matcher enable = ENABLE.matcher(path);
        if (parameter.isPresent()) {
            set(file, parameter.get(), value, name.toUpperCase(Locale.ROOT).endsWith("_P2"));
        } else if (enable.matches()) {
            if (!path.contains("roce_np")) {
                reactsByPriority.put(Integer.parseInt(enable.group(1)), !value.equals("0"));
            } else if (value.equals("0")) {
                caveats.add("roce_np/enable is not modelled: a receiver answers the marks of every priority");
            }
        } else if (name.equalsIgnoreCase("ROCE_CC_PRIO_MASK_P1") && value.matches("\\d{1,3}")) {
            SiteText.priorities()
                    .forEach(each -> reactsByPriority.put(each, (Integer.parseInt(value) >> each & 1) == 1));
        } else if (OF_DCQCN.matcher(path).matches() && !name.endsWith("_P2")) {
            unknown.add(name.replaceFirst("_P1$", ""));
        } else {
            return false;
        }
        return true;
    }

    private void set(String file, Mlx5Parameter parameter, String text, boolean isOfSecondPort) {
        long value;
        try {
            value = parameter.nearestTo(CONNECTX.with(parameter.label(), text));
        } catch (IllegalArgumentException e) {
            caveats.add(file + ": " + e.getMessage() + ", so it keeps its default");
            return;
        }
        long before = values.getOrDefault(parameter, value);
        long taken = isOfSecondPort ? before : value;
        values.put(parameter, taken);
        if (before != value) {
            caveats.add(parameter.label() + " is given as both " + before + " and " + value + ". Took " + taken);
        }
    }

    /**
     * The keys of a scenario's section {@code nic}, dotted. Parameters that have their default are left out.
     *
     * @param qos tells which priorities carry RoCE
     */
    Map<String, Object> section(QosDump qos) {
        Map<String, Object> keys = new LinkedHashMap<>();
        List<Integer> off = reactsByPriority.entrySet().stream()
                .filter(reacts -> !reacts.getValue())
                .map(Map.Entry::getKey)
                .toList();
        Collection<Integer> ofRoce = qos.lossless().isEmpty() ? reactsByPriority.keySet() : qos.lossless();
        if (!off.isEmpty() && off.containsAll(ofRoce)) {
            keys.put("cc", "none");
        } else if (!off.isEmpty()) {
            caveats.add("DCQCN is off for the priorities " + SiteText.commas(off) + ". Here it runs on all of them");
        }
        if (qos.isPrinted() || !values.isEmpty()) {
            keys.put("dcqcn.preset", CONNECTX.presetName());
        }
        if (qos.isPrinted() && values.isEmpty()) {
            caveats.add("The files have no DCQCN parameters. Took a ConnectX's defaults");
        }
        values.forEach((parameter, value) -> {
            if (value != parameter.nearestTo(CONNECTX)) {
                keys.put("dcqcn." + parameter.label(), value);
            }
        });
        if (!unknown.isEmpty()) {
            caveats.add("These parameters of the NIC are not modelled: " + String.join(", ", unknown));
        }
        return keys;
    }
}
