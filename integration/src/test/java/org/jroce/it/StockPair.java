package org.jroce.it;

/** One of jroce's tests and one of perftest's, started against each other. */
record StockPair(Program jroce, Program stock) implements AutoCloseable {
    /** The part that jroce plays. */
    enum Role {
        CLIENT,
        SERVER
    }

    /** Gives both the same command line, such as {@code send_bw -n 5}. */
    static StockPair start(SoftRoce guest, Role role, String commandLine) {
        return start(guest, role, commandLine, commandLine);
    }

    static StockPair start(SoftRoce guest, Role role, String ours, String theirs) {
        int port = Stock.freshPort();
        String warmUp = ours.contains("--warm_up") ? "" : " --warm_up=0";
        String jroce = ours + warmUp + " -d wire0 --no_live --counters -p " + port;
        String stock = Stock.perftest(theirs) + " -p " + port;
        if (role == Role.CLIENT) {
            Program server = Stock.server(guest, stock, port);
            return new StockPair(Jroce.start(guest.host, jroce, SoftRoce.GUEST), server);
        }
        Program server = Jroce.start(guest.host, jroce).awaitOutput("listening");
        return new StockPair(server, Stock.client(guest, stock + " " + SoftRoce.HOST));
    }

    @Override
    public void close() {
        jroce.close();
        stock.close();
    }
}
