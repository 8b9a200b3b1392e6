package org.jroce.report;

import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.parser.Parser;

/** Verdicts in the XML of JUnit, which build servers and graders read. */
public final class JunitXml {
    private final Document xml = Jsoup.parse("<?xml version=\"1.0\" encoding=\"UTF-8\"?>", Parser.xmlParser());
    private final Element suite;
    private final String className;

    public JunitXml(String suiteName, String className) {
        this.suite = xml.appendElement("testsuite").attr("name", suiteName);
        this.className = className;
    }

    /** The test has passed, unless it is given a child called {@code failure}, {@code skipped} or {@code error}. */
    public Element addTest(String name) {
        return suite.appendElement("testcase").attr("classname", className).attr("name", name);
    }

    @Override
    public String toString() {
        suite.attr("tests", countOf("testcase"))
                .attr("failures", countOf("failure"))
                .attr("skipped", countOf("skipped"))
                .attr("errors", countOf("error"));
        return xml.outerHtml() + "\n";
    }

    private String countOf(String tag) {
        return String.valueOf(suite.getElementsByTag(tag).size());
    }
}
