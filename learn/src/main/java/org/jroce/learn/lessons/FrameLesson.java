package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.RoomSetup;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.RoceVersion;

/** One WRITE as RoCEv2, and again as RoCEv1. */
public final class FrameLesson extends Lesson {
    private static final String TEXT = """
            A frame, byte by byte

            RDMA lets one host's network card put data straight into another host's memory. RoCE carries it over
            Ethernet. A program talks through a queue pair, or QP: a send queue and a receive queue on its card,
            connected to one QP on the other host. Here QP A1, the requester, writes five bytes through QP B1, the
            responder.

            A RoCEv2 frame is an ordinary UDP packet to port 4791. Inside it, the base transport header (BTH) names
            the operation, the QP that it is for, and a packet sequence number (PSN). A WRITE adds a RETH, which
            says where the data goes. The data is padded to a multiple of four bytes. The answer, an ACK, has an
            AETH, whose MSN counts the messages that are done.

            Last comes the invariant CRC. It covers all from the IP header on, except the fields that switches and
            routers may change. The older RoCEv1 has a GRH in place of IP and UDP, so no router can forward it.

            Step to the first packet, and mark it with m. It arrives with another traffic class and IP checksum, but
            the same ICRC. Go back and flip a bit with x instead.""";

    private static final LessonParameter IP = LessonParameter.of("ip", "IP version", "4", "4 6");

    FrameLesson() {
        super("frame", TEXT, List.of(), IP);
    }

    public static void main(String[] args) throws InterruptedException {
        new FrameLesson().print();
    }

    @Override
    protected void setUp(RoomSetup setup, StudentChoices choices) {
        setup.isIpv6 = choices.count(IP) == 6;
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        room.a.store("hello");
        Classroom.Pair two = room.connect();
        room.postAndSettle("A posts a WRITE of 'hello' on a RoCEv2 QP.", two.a(), room.write(5));
        room.say("B's memory now starts with '" + room.b.load(5) + "', and its program did nothing.");

        Classroom.Pair one = room.connect(PathOptions.builder().roceVersion(RoceVersion.V1));
        room.postAndSettle("A posts the same WRITE on a RoCEv1 QP.", one.a(), room.write(5));
    }
}
