package org.jroce.learn;

/** What the wire does to one packet. */
public enum Fate {
    DELIVER(""),
    DROP("lost"),
    DUPLICATE("doubled"),
    MARK("marked CE"),
    CORRUPT("damaged");

    private final String word;

    Fate(String word) {
        this.word = word;
    }

    public String word() {
        return word;
    }
}
