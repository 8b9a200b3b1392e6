package org.jroce.fabric.switching;

/** The marking curve: never up to Kmin, with a chance that rises to Pmax at Kmax, and always above that. */
public record Ecn(long kminBytes, long kmaxBytes, double pmax) {
    public double probability(long queueBytes) {
        if (queueBytes <= kminBytes) {
            return 0;
        }
        return queueBytes > kmaxBytes ? 1 : pmax * (queueBytes - kminBytes) / (kmaxBytes - kminBytes);
    }
}
