package org.jroce.fabric.result;

import java.util.List;
import org.jroce.fabric.topology.Topology;
import org.jroce.report.Plot;

/** A result, and what is needed to draw it. */
public record Outcome(Result result, Topology topology, List<Plot> plots) {}
