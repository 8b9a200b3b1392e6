package org.jroce.transport.rc;

/**
 * How an RC responder answers.
 *
 * @param rnrTimerCode the wait that its RNR NAKs ask for
 * @param maxFetches how many READs and atomics it takes at once, and remembers for replay
 * @param resumeWithFirst whether a READ response that resumes in mid-message starts with First, or goes on with Middle
 */
public record ResponderPolicy(int rnrTimerCode, int maxFetches, boolean resumeWithFirst) {}
