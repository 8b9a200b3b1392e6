package org.jroce.fabric.result;

import java.util.List;

/**
 * Something that an operator would want to be told.
 *
 * @param places the queues, links or hosts that it is about
 */
public record SimFinding(String kind, String text, List<String> places) {}
