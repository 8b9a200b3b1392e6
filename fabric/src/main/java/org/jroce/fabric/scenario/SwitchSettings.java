package org.jroce.fabric.scenario;

import java.util.List;
import org.jroce.fabric.switching.PortSettings;

/** One switch, with its ports in order. */
public record SwitchSettings(long bufferBytes, List<PortSettings> ports) {}
