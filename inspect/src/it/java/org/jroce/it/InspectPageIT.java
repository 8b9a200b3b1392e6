package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The page of {@code inspect} in a browser. */
class InspectPageIT {
    @TempDir
    Path folder;

    @Test
    void lossAndCongestionAreReadableAndTheKeyboardLeadsFromAFindingToItsFrame() throws IOException {
        Path scenario = Files.writeString(folder.resolve("scenario.yaml"), """
                topology: {kind: star, hosts: 4, link: 40Gbps, delay: 1us}
                switch: {buffer: 500KB, queues: {3: {pfc: true, ecn: {kmin: 5KB, kmax: 50KB, pmax: 5%}}}}
                nic: {cc: dcqcn, timeout: 250us}
                traffic:
                  - {from: 0-2, to: 3, size: 1MB, repeat: forever}
                  - {from: 1-3, to: 0, size: 1MB, repeat: forever}
                faults: [{kind: loss, link: [h0, s0], rate: 1%}]
                duration: 1ms
                """);
        Path capture = folder.resolve("a-name-that-is-too-long-for-the-screen-of-a-phone.pcap");
        Path page = folder.resolve("page.html");
        try (Chromium browser = new Chromium()) {
            Program.run(Jroce.LAUNCHER, "sim", scenario, "--pcap", capture, "--pcap-link", "h0,s0")
                    .succeeded();
            Program.run(Jroce.LAUNCHER, "inspect", capture, "--report", page).succeeded();
            browser.open(page.toUri());
            assertThat(browser.document().select("#events text").eachText()).contains("NAK", "CE mark", "CNP", "pause");

            String link = ".findings li:last-child a:last-of-type";
            String frame = browser.find(link).getDomAttribute("href");
            assertThat(browser.find(frame).isDisplayed()).isFalse();
            browser.find(link).sendKeys(Keys.ENTER);
            assertThat(browser.find("details[open] > .ladder " + frame + ":target")
                            .isDisplayed())
                    .isTrue();
            browser.assertReadable("inspect");
        }
    }
}
