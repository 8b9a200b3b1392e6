package org.jroce.linux.net;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of the kernel's own RDMA devices, which would compete with us for an interface's RoCE frames.
 *
 * @param driver of the card, or "rxe" for Soft-RoCE
 * @param busAddress of the card; empty for Soft-RoCE
 */
public record RdmaDevice(String name, String driver, String busAddress) {
    public static final Path SYSFS = Path.of("/sys");

    /** The device that jroce shows to other programs. */
    public static final String OWN_NAME = "jroce0";

    /** The devices that have a GID on this interface. A card whose RoCE is turned off has none. */
    public static List<RdmaDevice> behind(String interfaceName, Path sysfs) {
        return list(sysfs.resolve("class/infiniband")).stream()
                // Under jroce run, this process sees jroce's own device there, which leaves others' frames alone.
                .filter(device -> !device.endsWith(OWN_NAME))
                .filter(device -> list(device.resolve("ports")).stream()
                        .flatMap(port -> list(port.resolve("gid_attrs/ndevs")).stream())
                        .anyMatch(gid -> read(gid).equals(interfaceName)))
                .map(RdmaDevice::of)
                .toList();
    }

    private static RdmaDevice of(Path device) {
        String name = String.valueOf(device.getFileName());
        return Files.exists(device.resolve("parent"))
                ? new RdmaDevice(name, "rxe", "")
                : new RdmaDevice(
                        name, linkTarget(device.resolve("device/driver")), linkTarget(device.resolve("device")));
    }

    private static List<Path> list(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (IOException e) {
            return List.of(); // Most hosts have no such folder.
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            return ""; // An unused GID cannot be read.
        }
    }

    private static String linkTarget(Path link) {
        try {
            return String.valueOf(link.toRealPath().getFileName());
        } catch (IOException e) {
            return "";
        }
    }
}
