package org.jroce.fabric.site;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;
import org.jspecify.annotations.Nullable;

/** The settings of a NIC, from what {@code mlnx_qos} prints or from the commands that set them. */
final class QosDump {
    static final int MAX_CABLE_METRES = 0xffff;

    private static final Pattern COMMAND = Pattern.compile("\\bmlnx_qos( -.*)");
    private static final Pattern OPTION = Pattern.compile(" (--[a-z_2]+|-[fpst])[ =]['\"]?([\\w,]+)");
    private static final Pattern TRUST = Pattern.compile("Priority trust state: ?(\\w+).*");
    private static final Pattern DSCPS = Pattern.compile("prio: ?(\\d+) dscp: ?([\\d, ]*).*");
    private static final Pattern CABLE = Pattern.compile("Cable len: ?(\\d+).*");
    private static final Pattern PFC = Pattern.compile("enabled:?((?: \\d+)+).*");
    private static final Pattern CLASS =
            Pattern.compile("tc: ?(\\d+) ratelimit: ?([^,]+), tsa: ?(\\w+)(?:, bw: ?(\\d+) ?%)?.*");

    /** Early versions call a priority "up". */
    private static final Pattern MEMBER = Pattern.compile("(?:priority|up): ?(\\d)(?: #.*)?");

    private static final int LAST = TrafficClass.PRIORITIES - 1;

    private final Caveats caveats;
    private final Map<Integer, Integer> priorityOfDscp = new HashMap<>();
    private final Map<Integer, Integer> classOfPriority = new HashMap<>();
    private final Map<Integer, String> algorithmOfClass = new HashMap<>();
    private final Map<Integer, Integer> percentOfClass = new HashMap<>();
    private @Nullable List<Integer> lossless;
    private String trust = "";
    private int cableMetres;
    private int currentClass = -1;
    private boolean isPrinted;
    private String place = "";

    /** What each earlier output of mlnx_qos said. */
    private final Set<Map<String, Object>> earlier = new HashSet<>();

    QosDump(Caveats caveats) {
        this.caveats = caveats;
    }

    /** Returns whether the line is one of mlnx_qos. Its blanks must be single spaces. */
    boolean read(String file, String line) {
        place = file + ": " + Entry.quote(line);
        Matcher command = COMMAND.matcher(line);
        if (command.find()) {
            return OPTION.matcher(command.group(1))
                            .results()
                            .filter(this::readOption)
                            .count()
                    > 0;
        }
        boolean isKnown = matches(TRUST, line, found -> startOutput(found.group(1)))
                || matches(DSCPS, line, this::readDscps)
                || matches(CABLE, line, found -> cableMetres = number(found.group(1), MAX_CABLE_METRES))
                || matches(PFC, line, found -> readPfc(found.group(1)))
                || matches(CLASS, line, this::readClass)
                || (currentClass >= 0
                        && matches(
                                MEMBER,
                                line,
                                found -> classOfPriority.put(number(found.group(1), LAST), currentClass)));
        if (line.startsWith("Receive buffer size")) {
            caveats.add("The NIC's receive buffers are not modelled. See nic.receive_rate for a slow host");
        } else if (line.startsWith("DCBX mode: Firmware")) {
            caveats.add("The NIC's firmware runs DCBX, so its switch may change these settings");
        }
        isPrinted |= isKnown;
        return isKnown;
    }

    private static boolean matches(Pattern pattern, String line, Consumer<MatchResult> reader) {
        Matcher matcher = pattern.matcher(line);
        if (matcher.matches()) {
            reader.accept(matcher);
        }
        return matcher.matches();
    }

    private void startOutput(String newTrust) {
        if (isPrinted) {
            earlier.add(section(new Caveats()));
        }
        trust = newTrust;
        priorityOfDscp.clear();
        currentClass = -1;
    }

    private void readDscps(MatchResult line) {
        trust = "dscp";
        numbers(line.group(2), DscpMap.DSCPS - 1)
                .forEach(dscp -> priorityOfDscp.put(dscp, number(line.group(1), LAST)));
    }

    private void readPfc(String flags) {
        List<Integer> enabled = numbers(flags, 1);
        if (enabled.size() != TrafficClass.PRIORITIES) {
            throw new IllegalArgumentException(place + ": PFC needs a 0 or a 1 for each of the 8 priorities");
        }
        lossless = SiteText.priorities().stream()
                .filter(each -> enabled.get(each) == 1)
                .toList();
    }

    private void readClass(MatchResult line) {
        currentClass = number(line.group(1), LAST);
        algorithmOfClass.put(currentClass, line.group(3));
        percentOfClass.put(currentClass, line.group(4) == null ? 0 : number(line.group(4), 100));
        if (!line.group(2).equals("unlimited")) {
            caveats.add("The NIC's rate limit of " + line.group(2) + " for tc " + currentClass + " is not modelled");
        }
    }

    private boolean readOption(MatchResult option) {
        String value = option.group(2);
        switch (option.group(1)) {
            case "--trust" -> setTrust(value);
            case "--pfc", "-f" -> readPfc(value);
            case "--cable_len" -> cableMetres = number(value, MAX_CABLE_METRES);
            case "--prio_tc", "-p" -> putAll(classOfPriority, numbers(value, LAST));
            case "--tsa", "-s" -> putAll(algorithmOfClass, List.of(value.split(",", -1)));
            case "--tcbw", "-t" -> putAll(percentOfClass, numbers(value, 100));
            case "--dscp2prio" -> setDscp(value.split(",", -1));
            default -> {
                caveats.add("mlnx_qos " + option.group(1) + " is not modelled");
                return false;
            }
        }
        return true;
    }

    /** A NIC that begins to trust DSCP starts with the default map. */
    private void setTrust(String newTrust) {
        if (!newTrust.equals(trust)) {
            IntStream.range(0, DscpMap.DSCPS).forEach(dscp -> priorityOfDscp.put(dscp, dscp / 8));
        }
        trust = newTrust;
    }

    private void setDscp(String[] words) {
        if (words.length != 3) {
            setTrust("pcp"); // "flush" leaves no DSCP to trust.
            return;
        }
        setTrust("dscp");
        priorityOfDscp.put(number(words[1], DscpMap.DSCPS - 1), words[0].equals("set") ? number(words[2], LAST) : 0);
    }

    private static <T> void putAll(Map<Integer, T> byPosition, List<T> values) {
        IntStream.range(0, values.size()).forEach(position -> byPosition.put(position, values.get(position)));
    }

    private List<Integer> numbers(String list, int max) {
        return Stream.of(StringUtils.split(list, ", "))
                .map(word -> number(word, max))
                .toList();
    }

    private int number(String word, int max) {
        if (!word.matches("\\d{1,9}") || Integer.parseInt(word) > max) {
            throw new IllegalArgumentException(place + ": " + Entry.quote(word) + " is not a number from 0 to " + max);
        }
        return Integer.parseInt(word);
    }

    /** Whether a NIC itself has printed its settings, which shows that it is a ConnectX. */
    boolean isPrinted() {
        return isPrinted;
    }

    /** 0 if it is not known. */
    int cableMetres() {
        return cableMetres;
    }

    /** Empty if it is not known. */
    List<Integer> lossless() {
        return lossless == null ? List.of() : lossless;
    }

    /** The keys of a scenario's section {@code nic}. */
    Map<String, Object> section() {
        Map<String, Object> keys = section(caveats);
        if (earlier.stream().anyMatch(other -> !other.equals(keys))) {
            caveats.add("The outputs of mlnx_qos differ. Took the last one for all NICs");
        }
        return keys;
    }

    private Map<String, Object> section(Caveats notes) {
        Map<String, Object> keys = new LinkedHashMap<>();
        if (lossless != null) {
            keys.put("pfc", lossless.isEmpty() ? (Object) false : lossless);
        }
        if (trust.equals("dscp")) {
            keys.put("dscp", new DscpMap(dscpMap(notes)).exceptions());
        } else if (!trust.isEmpty()) {
            notes.add("The NIC trusts " + trust + ", which is not modelled. A real one gives untagged RoCE priority 0"
                    + " whatever its DSCP; here it follows the switch's map. Give the traffic a vlan, or trust dscp");
        }
        if (!algorithmOfClass.isEmpty()) {
            Map<Integer, Object> weights = new TreeMap<>();
            SiteText.priorities().forEach(priority -> weights.put(priority, weightOf(priority, notes)));
            keys.put("weights", weights);
        }
        return keys;
    }

    private List<Integer> dscpMap(Caveats notes) {
        if (priorityOfDscp.size() < DscpMap.DSCPS) {
            notes.add(
                    priorityOfDscp.isEmpty()
                            ? "mlnx_qos shows no dscp2prio mapping. Took the default, DSCP / 8"
                            : "dscp2prio lists only " + priorityOfDscp.size() + " DSCPs. The others have priority 0");
        }
        return IntStream.range(0, DscpMap.DSCPS)
                .mapToObj(dscp -> priorityOfDscp.getOrDefault(dscp, priorityOfDscp.isEmpty() ? dscp / 8 : 0))
                .toList();
    }

    /** The driver gives the classes of the algorithm "vendor" equal shares, ahead of all other classes. */
    private Object weightOf(int priority, Caveats notes) {
        int trafficClass = classOfPriority.getOrDefault(priority, priority);
        String algorithm = algorithmOfClass.getOrDefault(trafficClass, "");
        if (algorithm.isEmpty()) {
            return priority >= TrafficClass.FIRST_STRICT_PRIORITY ? "strict" : (Object) 1;
        }
        if (algorithm.equals("ets")) {
            if (Collections.frequency(classOfPriority.values(), trafficClass) > 1) {
                notes.add("Several priorities share the NIC's tc " + trafficClass + ". Each has its whole weight here");
            }
            return Math.max(1, percentOfClass.getOrDefault(trafficClass, 0));
        }
        if (algorithm.equals("strict")) {
            return "strict";
        }
        if (algorithmOfClass.containsValue("ets")) {
            notes.add("The NIC's tsa '" + algorithm + "' is taken as strict, since other classes have ets");
            return "strict";
        }
        return 1;
    }
}
