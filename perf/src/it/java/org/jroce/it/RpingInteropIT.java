package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jroce.it.Bridge.CmMessage;
import org.jroce.it.StockPair.Role;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code jroce rping} against an unmodified {@code rping}, and so our connection manager against Linux's. */
@ExtendWith(SoftRoce.Shared.class)
class RpingInteropIT {
    private SoftRoce guest;

    @BeforeEach
    void open(SoftRoce shared) {
        guest = shared;
        guest.setMtu(1500);
    }

    @ParameterizedTest
    @CsvSource({"CLIENT, IPV4, 64", "SERVER, IPV4, 64", "CLIENT, IPV6, 2501", "SERVER, IPV6, 2501"})
    void pingsComeBackIntact(Role role, Subnet subnet, int sizeBytes) {
        ping(role, subnet, 70, sizeBytes);
    }

    /** Linux never repeats the DREQ of a program that has ended, so random loss must not strike CM messages. */
    @ParameterizedTest
    @EnumSource
    void pingsSurviveFivePercentLoss(Role role) {
        guest.bridge.loseFivePercentOfData();

        ping(role, Subnet.IPV4, 15, 2501);

        guest.bridge.assertDroppedBothWays();
    }

    @Test
    void ourClientSurvivesTheLossOfCmMessages() {
        pingWithoutTheFirst(Role.CLIENT, List.of(CmMessage.REQ, CmMessage.REP, CmMessage.RTU, CmMessage.DREQ));
    }

    @Test
    void ourServerSurvivesTheLossOfCmMessages() {
        guest.bridge.dropFirst(CmMessage.RTU); // The client's first SEND replaces a lost RTU.

        pingWithoutTheFirst(Role.SERVER, List.of(CmMessage.REQ, CmMessage.REP));

        assertThat(guest.bridge.seen(CmMessage.RTU)).isPositive();
    }

    @Test
    void ourClientSaysWhyItWasRefused() {
        int port = Stock.freshPort();
        Program client = Jroce.start(guest.host, "rping -d wire0 -c -C 1 -a " + SoftRoce.GUEST + " -p " + port);

        assertThat(Failure.of(client, 1)).contains(SoftRoce.GUEST, "" + port, "nobody listens");
    }

    @Test
    void aStockClientOfAnotherPortGetsReason8AndTheServerCarriesOn() {
        int port = Stock.freshPort();
        Program server = Jroce.start(guest.host, "rping -d wire0 -s -p " + port).awaitOutput("listening");
        String client = Stock.rping("-c -V -C 1 -a " + SoftRoce.HOST + " -p ");
        try (Program stray = Stock.client(guest, client + Stock.freshPort())) {
            ProgramResult refused = stray.await();

            assertThat(refused.status()).isNotZero();
            assertThat(refused.out()).contains("RDMA_CM_EVENT_REJECTED, error 8");
        }
        try (Program welcome = Stock.client(guest, client + port)) {
            Stock.pings(welcome.await());
            server.await().succeeded();
        }
    }

    private void pingWithoutTheFirst(Role role, List<CmMessage> messages) {
        messages.forEach(guest.bridge::dropFirst);

        ping(role, Subnet.IPV4, 3, 64);

        for (CmMessage message : messages) {
            assertThat(guest.bridge.seen(message)).as("copies of %s", message).isGreaterThan(1);
        }
    }

    private void ping(Role role, Subnet subnet, int count, int sizeBytes) {
        int port = Stock.freshPort();
        String flags = " -v -V -S %d -p %d -a %s".formatted(sizeBytes, port, subnet.text(role == Role.CLIENT ? 2 : 1));
        String server = "-s" + flags;
        String client = "-c -C " + count + flags;
        Program listener = role == Role.CLIENT
                ? Stock.server(guest, Stock.rping(server), port)
                : Jroce.start(guest.host, "rping -d wire0 " + server).awaitOutput("listening");
        try (listener;
                Program caller = role == Role.CLIENT
                        ? Jroce.start(guest.host, "rping -d wire0 " + client)
                        : Stock.client(guest, Stock.rping(client))) {
            ProgramResult atClient = caller.await();
            ProgramResult atServer = listener.await();
            assertThat(Stock.pings(atClient))
                    .hasSize(count)
                    .allSatisfy(text -> assertThat(text).hasSize(sizeBytes - 1))
                    .isEqualTo(Stock.pings(atServer));
            assertThat(role == Role.CLIENT ? atClient.err() : atServer.err())
                    .contains(role == Role.CLIENT ? "came back intact" : "disconnected after " + count + " pings");
        }
    }
}
