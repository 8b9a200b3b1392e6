package org.jroce.linux.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.Reference;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** What an interface's driver says of it. */
final class Ethtool {
    private static final int SIOCETHTOOL = 0x8946;
    private static final int ETHTOOL_GSET = 0x01;
    private static final int ETHTOOL_GCHANNELS = 0x3C;

    private Ethtool() {}

    static double speedBps(String name) {
        Struct settings = ask(name, ETHTOOL_GSET, 44); // struct ethtool_cmd
        int megabits = (settings.getShort(12) & 0xFFFF) | settings.getShort(28) << 16;
        return Math.max(0, megabits) * 1e6;
    }

    static int receiveQueues(String name) {
        Struct channels = ask(name, ETHTOOL_GCHANNELS, 36); // struct ethtool_channels
        int receiveOnly = channels.getInt(20);
        int combined = channels.getInt(32);
        return Math.max(1, receiveOnly + combined);
    }

    /** The answer is all zeros if the driver has none. */
    private static Struct ask(String name, int command, int answerBytes) {
        Struct answer = new Struct(answerBytes);
        answer.putInt(0, command);
        Struct request = new Struct(40); // struct ifreq
        request.putBytes(0, name.getBytes(UTF_8));
        request.putLong(16, answer.address());
        try (Descriptor socket = Descriptor.socket(LibC.AF_INET, LibC.SOCK_DGRAM, 0, "open a socket")) {
            socket.tryIoctl(SIOCETHTOOL, request);
            Reference.reachabilityFence(answer);
            return answer;
        }
    }
}
