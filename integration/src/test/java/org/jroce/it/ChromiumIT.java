package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A test of a page must fail for what that page logs, and for nothing else in the browser's log. */
class ChromiumIT {
    private static final String BROWSERS_OWN = """
            [7:7:0101/000000.1:INFO:CONSOLE:574] "A font is slow", source: chrome://resources/input.js (574)
            [7:9:0101/000000.2:ERROR:dbus/bus.cc:405] No bus
            [7:7:0101/000000.3:INFO:CONSOLE:0] "A font
            is slow", source: chrome://omnibox-popup.top-chrome/ (0)
            """;

    @TempDir
    Path folder;

    @Test
    void whatTheBrowsersOwnPagesLogIsLeftOut() {
        assertThat(Chromium.pageMessages(BROWSERS_OWN)).isEmpty();
    }

    @Test
    void aPagesMessagesAreFoundAmongTheBrowsers() {
        String pages = """
                [7:7:0101/000000.4:INFO:CONSOLE:1] "two
                lines", source: file:///report.html (1)
                [7:7:0101/000000.5:INFO:CONSOLE:1] "from eval", source:  (1)
                """;
        assertThat(Chromium.pageMessages(BROWSERS_OWN + pages + BROWSERS_OWN))
                .satisfiesExactly(
                        first -> assertThat(first).contains("two\nlines"),
                        second -> assertThat(second).contains("from eval"));
    }

    @Test
    void aPageWhoseScriptThrowsFailsItsTest() throws IOException {
        // Where Chromium cannot run, this call skips the test. The assertion below would report a skip as a failure.
        Path quiet = Files.writeString(folder.resolve("quiet.html"), "<script>document.title = 'ran'</script>");
        assertThat(Chromium.render(quiet).title()).isEqualTo("ran");

        Path broken = Files.writeString(folder.resolve("broken.html"), "<script>throw new Error('planted')</script>");
        assertThatExceptionOfType(AssertionError.class)
                .isThrownBy(() -> Chromium.render(broken))
                .withMessageContaining("Uncaught Error: planted");
    }
}
