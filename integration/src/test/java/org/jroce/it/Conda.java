package org.jroce.it;

import java.nio.file.Files;
import java.nio.file.Path;

/** conda-forge's builds of UCX, Open MPI, libfabric and rdma-core. They find their libraries by DT_RPATH. */
final class Conda {
    private Conda() {}

    static Path path(String file) {
        Path prefix = Jroce.CACHE.resolve("conda");
        Needs.that(Files.exists(prefix.resolve("complete")), "needs tools/conda-programs");
        return prefix.resolve(file);
    }
}
