package org.jroce.it;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;

/** The addresses of the two ends. Host 1 is at the bridge's first port, and host 2 at its second. */
enum Subnet {
    IPV4("198.18.0."),
    IPV6("2001:db8::"),
    // These exist only while a test has them set up.
    TAGGED("198.18.2."),
    TAGGED_IPV6("2001:db8:2::");

    private final String prefix;

    Subnet(String prefix) {
        this.prefix = prefix;
    }

    String text(int host) {
        return prefix + host;
    }

    InetAddress address(int host) {
        return new InetSocketAddress(text(host), 0).getAddress();
    }

    InetAddress among(List<InetAddress> addresses) {
        return Stream.of(1, 2, 3)
                .map(this::address)
                .filter(addresses::contains)
                .findFirst()
                .orElseThrow();
    }
}
