package org.jroce.fabric.result;

import java.util.List;
import java.util.Map;

/** What a switch between real interfaces did. */
public record SwitchResult(
        double seconds,
        long marks,
        long pauseFrames,
        long drops,
        Map<String, Long> dropsByReason,
        Map<String, Long> faults,
        List<QueueResult> queues) {}
