package org.jroce.fabric.run;

import java.util.Locale;

/** Numbers as they stand in a sentence. */
final class Words {
    private Words() {}

    static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    static String percent(double share) {
        return share > 0 && share < 0.005 ? "under 1%" : Math.round(100 * share) + "%";
    }
}
