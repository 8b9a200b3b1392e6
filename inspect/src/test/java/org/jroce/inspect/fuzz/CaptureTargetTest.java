package org.jroce.inspect.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import org.jroce.inspect.Captures;

@Tag("slow")
class CaptureTargetTest {
    private static final List<byte[]> SEEDS = Captures.seeds();

    @Property(seed = "1", tries = 2000)
    void aDamagedFileIsReadOrRefused(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        byte[] whole = SEEDS.get(random.nextInt(SEEDS.size()));
        byte[] file = Arrays.copyOf(whole, random.nextInt(4) == 0 ? random.nextInt(1, whole.length) : whole.length);
        for (int i = random.nextInt(12); i >= 0; i--) {
            file[random.nextInt(file.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(-1, 20));
        }
        assertThatCode(() -> CaptureTarget.fuzzerTestOneInput(file)).doesNotThrowAnyException();
    }
}
