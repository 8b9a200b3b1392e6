package org.jroce.it;

import static java.util.regex.Pattern.DOTALL;
import static java.util.regex.Pattern.MULTILINE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;

final class Chromium {
    private static final Pattern NO_SANDBOX =
            Pattern.compile("No usable sandbox|SUID sandbox helper|Failed to move to new namespace");
    private static final Pattern CONSOLE_MESSAGE =
            Pattern.compile(":CONSOLE.*?(?=^\\[\\d+:\\d+:|\\z)", DOTALL | MULTILINE);
    private static final Pattern FROM_THE_BROWSER = Pattern.compile("\", source: chrome[a-z-]*://");

    private Chromium() {}

    /** The page after its scripts have run, which must log nothing. */
    static Document render(Path page) {
        Needs.programs("chromium");
        String sandbox = System.getProperty("user.name").equals("root") ? " --no-sandbox" : "";
        List<String> chromium =
                Program.words("chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync"
                        + " --disable-background-networking --disable-component-update"
                        + " --enable-logging=stderr --dump-dom"
                        + sandbox);
        ProgramResult browser =
                Program.run(chromium, "--user-data-dir=" + page.resolveSibling("profile"), page.toUri());
        // Without root, its sandbox takes user namespaces or a setuid helper, and a machine may allow neither.
        Needs.that(
                browser.status() == 0 || !NO_SANDBOX.matcher(browser.err()).find(),
                "needs a sandbox that Chromium can use");
        assertThat(pageMessages(browser.succeeded().err()))
                .as("the page's console")
                .isEmpty();
        return Jsoup.parse(browser.out());
    }

    /** Chromium's address bar is a web page too, and on a busy machine its messages appear in the same log. */
    static List<String> pageMessages(String log) {
        return CONSOLE_MESSAGE
                .matcher(log)
                .results()
                .map(MatchResult::group)
                .filter(FROM_THE_BROWSER.asPredicate().negate())
                .toList();
    }
}
