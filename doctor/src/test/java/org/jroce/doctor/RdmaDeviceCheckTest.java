package org.jroce.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jroce.core.address.Gid;
import org.jroce.linux.net.PrivateHost;
import org.jroce.linux.sys.LinuxException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The RNIC check, against a made-up sysfs. The other checks open sockets, so all run in a private namespace. */
class RdmaDeviceCheckTest {
    private static final String BUS_ADDRESS = "0000:3b:00.1";

    @TempDir
    Path sysfs;

    @Test
    void aHostWithoutRdmaDevicesPasses() {
        assertThat(examine()).extracting(DoctorFinding::grade).containsExactly(DoctorFinding.Grade.OK);
    }

    @Test
    void aConnectXFailsWithTheCommandsThatTurnItsRoceOff() throws IOException {
        addCard("mlx5_1", "mlx5_core", "wire0");

        assertThat(examine())
                .containsExactly(new DoctorFinding(
                        "RNIC",
                        DoctorFinding.Grade.FAIL,
                        "mlx5_1 takes the RoCE frames of wire0 before AF_PACKET sees them",
                        List.of(
                                "devlink dev param set pci/" + BUS_ADDRESS
                                        + " name enable_roce value false cmode driverinit",
                                "devlink dev reload pci/" + BUS_ADDRESS)));
    }

    @Test
    void anotherMakeOfCardFailsWithGeneralAdvice() throws IOException {
        addCard("bnxt_re0", "bnxt_en", "wire1", "wire0");

        assertThat(examine()).singleElement().asString().startsWith("FAIL").contains("bnxt_re0", "RDMA driver");
    }

    @Test
    void softRoceDrawsAWarning() throws IOException {
        Files.writeString(addDevice("rxe0", "wire0").resolve("parent"), "wire0\n");

        assertThat(examine()).singleElement().asString().startsWith("warn").contains("fix: rdma link delete rxe0");
    }

    @Test
    void aCardWithNoGidOnTheInterfacePasses() throws IOException {
        addCard("mlx5_1", "mlx5_core", "wire01", "wire1");

        assertThat(examine()).extracting(DoctorFinding::grade).containsExactly(DoctorFinding.Grade.OK);
    }

    private void addCard(String name, String driver, String... interfaces) throws IOException {
        Path card = Files.createDirectories(sysfs.resolve("devices/pci0000:3a/" + BUS_ADDRESS));
        Files.createSymbolicLink(
                card.resolve("driver"), Files.createDirectories(sysfs.resolve("bus/pci/drivers/" + driver)));
        Files.createSymbolicLink(addDevice(name, interfaces).resolve("device"), card);
    }

    /** With a GID on each interface, after an unused one. Reading that fails, as reading a folder does. */
    private Path addDevice(String name, String... interfaces) throws IOException {
        Path device = sysfs.resolve("class/infiniband/" + name);
        Path gids = device.resolve("ports/1/gid_attrs/ndevs");
        Files.createDirectories(gids.resolve("0"));
        for (int i = 0; i < interfaces.length; i++) {
            Files.writeString(gids.resolve(String.valueOf(i + 1)), interfaces[i] + "\n");
        }
        return device;
    }

    private List<DoctorFinding> examine() {
        try (PrivateHost host = privateHost();
                PrivateHost other = privateHost()) {
            host.cableTo(other, Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002), 9000);
            return host.call(() -> {
                List<DoctorFinding> findings = new ArrayList<>();
                new Doctor(sysfs, "", findings::add).examine(PrivateHost.INTERFACE, null, 0);
                findings.removeIf(finding -> !finding.check().equals("RNIC"));
                return findings;
            });
        }
    }

    private static PrivateHost privateHost() {
        try {
            return new PrivateHost();
        } catch (LinuxException e) {
            if (Boolean.getBoolean("jroce.noSkips")) {
                throw e;
            }
            return abort("needs root, to make network namespaces: " + e.getMessage());
        }
    }
}
