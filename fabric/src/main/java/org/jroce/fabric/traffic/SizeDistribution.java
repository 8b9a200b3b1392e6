package org.jroce.fabric.traffic;

import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Message sizes, as the share of messages up to each of some sizes. Between two of those they are spread evenly. */
public record SizeDistribution(List<CdfPoint> points) {
    /** From the simulator of Li et al., "HPCC", SIGCOMM 2019: kilobytes, and the percentage up to there. */
    public static final Map<String, SizeDistribution> PUBLISHED = Map.of(
            "websearch",
            table("10:15 20:20 30:30 50:40 80:53 200:60 1000:70 2000:80 5000:90 10000:97 30000:100"),
            "hadoop",
            table("0.1:1 0.2:2 0.3:5 0.35:15 0.4:20 0.5:30 0.6:40 0.7:50 1:60 2:67 7:70 30:72 50:82 80:87 120:90"
                    + " 300:95 1000:97.5 2000:99 10000:100"),
            "storage",
            table("4:22.93 8:69.21 16:80.61 32:90.47 64:93.53 128:96.77 256:97.53 2000:100"));

    /** Neither falls from one point to the next, and the last share is 1. Two points of one size make it exact. */
    public record CdfPoint(double bytes, double share) {}

    public static SizeDistribution always(int bytes) {
        return new SizeDistribution(List.of(new CdfPoint(bytes, 0), new CdfPoint(bytes, 1)));
    }

    private static SizeDistribution table(String text) {
        return new SizeDistribution(Stream.of(text.split(" ", -1))
                .map(point -> point.split(":", 2))
                .map(parts -> new CdfPoint(1000 * Double.parseDouble(parts[0]), Double.parseDouble(parts[1]) / 100))
                .toList());
    }

    public double meanBytes() {
        double mean = 0;
        CdfPoint low = new CdfPoint(0, 0);
        for (CdfPoint high : points) {
            mean += (high.share - low.share) * (low.bytes + high.bytes) / 2;
            low = high;
        }
        return mean;
    }

    public int maxBytes() {
        return (int) Math.ceil(points.get(points.size() - 1).bytes);
    }

    int draw(RandomGenerator random) {
        double share = random.nextDouble();
        CdfPoint low = new CdfPoint(0, 0);
        for (CdfPoint high : points) {
            if (share < high.share) {
                double along = (share - low.share) / (high.share - low.share);
                return (int) Math.max(1, Math.round(low.bytes + along * (high.bytes - low.bytes)));
            }
            low = high;
        }
        return (int) low.bytes;
    }
}
