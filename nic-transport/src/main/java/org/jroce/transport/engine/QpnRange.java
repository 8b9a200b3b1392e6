package org.jroce.transport.engine;

/** The QP numbers that one device may hand out. Devices on the same interface have ranges that do not overlap. */
public record QpnRange(int first, int count) {}
