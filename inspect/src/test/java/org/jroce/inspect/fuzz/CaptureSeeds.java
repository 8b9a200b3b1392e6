package org.jroce.inspect.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jroce.inspect.Captures;

/** Writes the fuzzer's first inputs to a folder. */
public final class CaptureSeeds {
    private CaptureSeeds() {}

    public static void main(String[] args) throws IOException {
        List<byte[]> seeds = Captures.seeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(Path.of(args[0], "seed-" + i), seeds.get(i));
        }
    }
}
