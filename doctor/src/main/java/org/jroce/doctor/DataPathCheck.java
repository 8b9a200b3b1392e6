package org.jroce.doctor;

import org.jroce.linux.net.HostInterface;
import org.jroce.linux.packet.PacketLink;
import org.jroce.linux.xdp.XdpLink;
import org.jroce.linux.xdp.XdpSupport;

/** Which of the faster ways to send an interface allows. Plain AF_PACKET works without any of them. */
record DataPathCheck(HostInterface link, FindingSink findings) {
    void run() {
        PacketLink.offloadObstacle()
                .ifPresentOrElse(
                        why -> findings.note("offload", "--offload has no effect, since " + why),
                        () -> findings.ok("offload", "--offload can hand batches of packets to the kernel"));
        XdpSupport.obstacleFor(link)
                .ifPresentOrElse(
                        why -> findings.note("XDP", "--xdp cannot run: " + why),
                        () -> findings.ok("XDP", "--xdp can run " + XdpSupport.forecastMode(link)));
        checkThreads();
    }

    private void checkThreads() {
        int cores = Runtime.getRuntime().availableProcessors();
        int queues = Math.min(link.receiveQueues(), XdpLink.MAX_QUEUES);
        if (cores == 1) {
            findings.note("threads", "--threads gains nothing, since this process may use only one core");
        } else {
            findings.ok(
                    "threads",
                    "--threads can use " + cores + " cores"
                            + (queues < cores ? "; " + link.name() + " has queues for " + queues + " with --xdp" : ""));
        }
    }
}
