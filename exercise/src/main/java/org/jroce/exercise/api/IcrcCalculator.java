package org.jroce.exercise.api;

/** Computes the invariant CRC of a RoCEv2 packet. The NIC calls it for each packet that it sends or receives. */
public interface IcrcCalculator {
    /**
     * @param packet from the first byte of the IPv4 or IPv6 header to the last byte before the ICRC. The IP header has
     *     no options. The array is a copy, which you may change
     * @return the CRC as a number. The NIC writes it least significant byte first
     */
    int icrc(byte[] packet);
}
