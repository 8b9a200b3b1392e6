package org.jroce.report;

/** Some bytes of a frame, and what they mean. */
public record Field(String header, String name, String hex, String meaning) {}
