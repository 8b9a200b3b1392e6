package org.jroce.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.jroce.core.address.Gid;
import org.junit.jupiter.api.Test;

class GidTableTest {
    private static final Gid IPV4 = Gid.ofIpv4(0xC612_0001);
    private static final Gid LINK_LOCAL = new Gid(0xFE80L << 48, 1);

    @Test
    void theFirstIndexesWaitForAnAddressOfTheirFamily() {
        GidTable table = new GidTable(List.of(IPV4, LINK_LOCAL));
        table.update(List.of());
        table.update(List.of(LINK_LOCAL));
        assertThat(IntStream.range(0, 3).mapToObj(table::get))
                .containsExactly(GidTable.EMPTY, GidTable.EMPTY, LINK_LOCAL);
        table.update(List.of(IPV4, LINK_LOCAL));
        assertThat(IntStream.range(0, 3).mapToObj(table::get)).containsExactly(IPV4, IPV4, LINK_LOCAL);
    }
}
