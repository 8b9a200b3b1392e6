package org.jroce.verbs;

/** How our response begins when the peer asks for the rest of a READ. As a requester, jroce accepts both forms. */
public enum ResumedRead {
    /** With First or Only, as a new response. */
    RESTARTS,
    /** With Middle or Last, as the interrupted response would have gone on. Soft-RoCE does this. */
    CONTINUES
}
