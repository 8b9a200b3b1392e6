package org.jroce.run;

import org.jroce.linux.process.ProcessLimits;

/**
 * A resource that the service can run out of. All programs together may use only a part of it, so that the service
 * keeps enough for itself. One program may use half of that part, so that it cannot starve the others.
 */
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
