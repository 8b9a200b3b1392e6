package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The checks that every page gets must be able to fail. */
class ChromiumIT {
    @TempDir
    Path folder;

    @Test
    void aPageThatCannotBeReadFailsItsTest() throws IOException {
        Map<String, String> faults = Map.of(
                "<div style='width: 500px'>wide</div>", "px wide",
                "<svg viewBox='0 0 1100 50'><text y='20' font-size='12'>small</text></svg>", "has letters of 4.",
                "<h1 style='width: 2em; overflow-wrap: anywhere'>Goodput</h1>", "'Goodput' is broken",
                "<figure><svg><text y='20'>one</text><text y='22'>two</text></svg></figure>", "'two' lies on 'one'",
                "<svg><text x='-30' y='20'>left</text></svg>", "'left' is cut off");
        try (Chromium browser = new Chromium()) {
            for (Map.Entry<String, String> fault : faults.entrySet()) {
                browser.open(Files.writeString(folder.resolve("page.html"), fault.getKey())
                        .toUri());
                assertThatExceptionOfType(AssertionError.class)
                        .isThrownBy(() -> browser.assertReadable("planted"))
                        .withMessageContaining(fault.getValue());
            }
        }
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
