package org.jroce.report;

/**
 * Some bytes of a frame, and what they mean.
 *
 * @param offset of its first byte, from the start of the frame
 * @param hex only the first few bytes of a long field
 */
public record Field(String header, String name, int offset, int lengthBytes, String hex, String meaning) {}
