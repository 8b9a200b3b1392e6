package org.jroce.fabric.result;

import java.util.List;
import org.jroce.fabric.topology.Topology;
import org.jroce.report.Plot;

/** A simulation's result, with the topology and the plots that the HTML report draws. */
public record SimOutcome(Result result, Topology topology, List<Plot> plots) {}
