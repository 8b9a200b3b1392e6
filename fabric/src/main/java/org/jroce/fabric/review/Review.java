package org.jroce.fabric.review;

import java.util.List;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.scenario.Scenario;

/** What is wrong with a scenario's settings. It uses the traffic's markings, but not its hosts or its load. */
public final class Review {
    private Review() {}

    /** Empty if nothing is. Ports with the same fault share one finding. */
    public static List<SimFinding> of(Scenario scenario) {
        NetworkUse use = NetworkUse.of(scenario);
        List<PortGroup> groups = PortSurvey.of(scenario);
        Remarks remarks = new Remarks();
        LosslessRules lossless = new LosslessRules(use, groups, remarks);
        HeadroomRules headroom = new HeadroomRules(use.longestFrameBytes(), remarks);
        CongestionRules congestion = new CongestionRules(use, remarks);
        groups.forEach(lossless::check);
        groups.forEach(headroom::check);
        groups.forEach(congestion::check);
        return remarks.findings();
    }
}
