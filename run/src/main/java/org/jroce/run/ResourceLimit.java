package org.jroce.run;

import org.jroce.linux.process.ProcessLimits;

/** What the service can run out of. All programs together get only a part of each, and any one of them half of that. */
enum ResourceLimit {
    HEAP(
            "bytes of its heap, which JROCE_JAVA_OPTS=-Xmx sets",
            Runtime.getRuntime().maxMemory() / 2),
    DESCRIPTORS("of its descriptors, which 'ulimit -n' sets", ProcessLimits.descriptors() / 4 * 3),
    MAPPINGS("of its mappings, which vm.max_map_count sets", ProcessLimits.mappings() / 4 * 3);

    final long forAll;
    final long forOne;
    private final String unit;

    ResourceLimit(String unit, long forAll) {
        this.unit = unit;
        this.forAll = forAll;
        this.forOne = forAll / 2;
    }

    String describeLimit() {
        return "the service gives a process " + forOne + ", and all together " + forAll + ", " + unit;
    }
}
