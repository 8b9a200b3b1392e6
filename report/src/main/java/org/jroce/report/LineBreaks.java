package org.jroce.report;

import org.jsoup.nodes.Element;

/** Lets a path or a dotted key break between its parts, since a browser takes it for one long word. */
public final class LineBreaks {
    private LineBreaks() {}

    /** Replaces the element's content, and returns the element. */
    public static Element setText(Element element, String text) {
        element.empty();
        for (String part : text.split("(?<=[./])(?=\\p{L}{3})", -1)) {
            if (element.hasText()) {
                element.appendElement("wbr");
            }
            element.appendText(part);
        }
        return element;
    }
}
