package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** {@code jroce learn}, as a student meets it. */
class LearnIT {
    private static final String STEP = ".step:not([hidden]) ";

    @TempDir
    Path folder;

    @Test
    void inATerminalEachKeyActsAtOnceAndTheTerminalIsLeftAsItWas() {
        Needs.programs("script", "stty");
        String session = "stty cols 80; stty -g; \"$JROCE\" learn write; stty -g";
        try (Program terminal =
                new Program("env", "TERM=dumb", "JROCE=" + Jroce.LAUNCHER, "script", "-qec", session, "/dev/null")) {
            terminal.awaitOutput("?) > ").type(" \033[Cd").awaitOutput("Now: A sends WRITE_FIRST");
            String screen = terminal.type("k\033[D\033[1;5D\033OQzq")
                    .await()
                    .succeeded()
                    .out();
            assertThat(screen)
                    .containsSubsequence("Step 2 of", "(lost)", "B sends NAK 100", "B receives", "Press the space bar")
                    .containsOnlyOnce("Now:")
                    .doesNotContain("Step 3 of", "Exception", "\033");
            List<String> lines = screen.lines().toList();
            assertThat(lines.subList(1, lines.size() - 1)).allMatch(line -> line.length() <= 80);
            assertThat(lines).last().isEqualTo(lines.get(0));
        }
    }

    @Test
    void anUnknownLessonGetsTheList() {
        ProgramResult result = Program.run(Jroce.LAUNCHER, "learn", "los");
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err())
                .contains("there is no lesson 'los'", "Loss, and Go-Back-N")
                .doesNotContain("Exception");
    }

    @Test
    void aPlainMainNeedsNoRootAndNoNativeLibrary() {
        Path jar = Nobody.install(folder).resolveSibling("cli/target/jroce.jar");
        String out = Program.run(
                        Nobody.SWITCH_USER,
                        Path.of(System.getProperty("java.home"), "bin", "java"),
                        Program.words("--add-opens java.base/jdk.internal.misc=ALL-UNNAMED -verbose:class -cp"),
                        jar,
                        "org.jroce.learn.lessons.CmLesson")
                .succeeded()
                .out();
        assertThat(out)
                .contains("org.jroce.transport.engine.Engine", "B sends CM DREP")
                .doesNotContain(" jnr.", "com.kenai.jffi");
    }

    @Test
    void theOfflinePageStepsByButtonKeyAndPacket() {
        Path page = folder.resolve("loss.html");
        Pcap pcap = new Pcap(folder.resolve("loss.pcap"));
        Program.run(Jroce.LAUNCHER, "learn", "loss", "--html", page, "--pcap", pcap.file())
                .succeeded();
        pcap.assertScapyAgreesWithEveryIcrc();
        assertThat(pcap.count("infiniband.bth.psn == 101")).isEqualTo(3);

        try (Chromium browser = new Chromium()) {
            browser.open(page.toUri()).resize(1024, 768);
            browser.find("#next").click();
            assertThat(headline(browser)).isEqualTo("A sends WRITE_FIRST 100 1024B length=5120");
            browser.press(Keys.ARROW_RIGHT);
            assertThat(headline(browser)).isEqualTo("A sends WRITE_MIDDLE 101 1024B (lost)");
            browser.find(".ladder [data-frame='5']").click();
            browser.press(Keys.ARROW_DOWN);
            assertThat(headline(browser)).isEqualTo("B sends NAK 101 msn=0");
            assertThat(browser.driver.executeScript("return window.scrollX")).isEqualTo(0L);
            assertThat(browser.find(STEP + ".taught").getText()).contains("AETH syndrome 60");
            assertThat(browser.document().select("[src], [href]:not([href^=#])"))
                    .isEmpty();
            browser.assertReadable("lesson-offline");
        }
    }

    @Test
    void aCaptureHasTheSwitchsMarks() {
        Pcap pcap = new Pcap(folder.resolve("ecn.pcap"));
        Program.run(Jroce.LAUNCHER, "learn", "ecn", "--set", "threshold=5KB", "--pcap", pcap.file())
                .succeeded();
        pcap.assertScapyAgreesWithEveryIcrc();
        assertThat(pcap.count("ip.dsfield.ecn == 3")).isBetween(1, 13);
    }

    private static String headline(Chromium browser) {
        return browser.find(STEP + "h3").getText();
    }

    private static Program serve() {
        return new Program(Jroce.LAUNCHER, "learn", "--serve", "--port", 0);
    }

    private static URI addressOf(Program server) {
        return URI.create(server.ask("").strip());
    }

    @Test
    void aStudentHarmsPacketsChangesAParameterAndLinksToTheStep() {
        try (Chromium browser = new Chromium();
                Program server = serve()) {
            browser.open(addressOf(server)).assertReadable("lesson-index");
            browser.find("a[href='/write']").click();
            browser.find(".ladder [data-frame='2']").click();
            browser.find("#harms [value=drop]").click();
            assertThat(browser.find(".ladder .lost.chosen").getText()).contains("WRITE_MIDDLE 101 1024B (lost)");
            assertThat(browser.find(".ladder .resent").getText()).contains("WRITE_MIDDLE 101 1024B (resent)");

            assertThat(browser.driver.switchTo().activeElement().getDomAttribute("data-frame"))
                    .isEqualTo("2");
            browser.press("k", "w");
            assertThat(browser.find(".ladder .left.notable").getText()).contains("NAK 101 msn=0 (delayed)");
            browser.press(Keys.ARROW_LEFT);
            browser.find(STEP + "li:last-child summary").click();
            assertThat(browser.find(STEP + "li:last-child .source").getText()).contains("rc/Responder.java");
            browser.assertReadable("lesson-source");

            String link = browser.driver.getCurrentUrl();
            assertThat(link).contains("/write?harm=2.drop-4.delay#step=");
            browser.open(URI.create("about:blank")).open(URI.create(link));
            assertThat(headline(browser)).isEqualTo("B receives WRITE_LAST 102 452B AckReq");

            browser.find("#parameters summary").click();
            browser.find("select[name=set-mtu]").sendKeys("512");
            browser.find("#parameters button").click();
            assertThat(browser.find(".ladder [data-frame='6'].left:not(.resent)")
                            .getText())
                    .contains("ACK 104");
            browser.find(".ladder [data-frame='1']").click();
            browser.find("#harms [value=mark]").click();
            assertThat(browser.find(".ladder .congestion[data-frame='1']").getText())
                    .contains("512B", "(marked CE)");
            assertThat(browser.find(".ladder ol").getText()).contains("CNP");
            assertThat(server.signal("INT").await().err()).doesNotContain("Exception");
        }
    }

    @Test
    void whatALessonTeachesIsOnTheScreenAndFoldsStayAsTheyWereLeft() {
        try (Chromium browser = new Chromium();
                Program server = serve()) {
            URI address = addressOf(server);
            for (String step : List.of(
                    "frame#step=2",
                    "keys#step=11",
                    "ecn#step=22",
                    "dcqcn#step=24",
                    "pfc#step=12",
                    "ecmp#step=16",
                    "selective#step=32",
                    "spray#step=22")) {
                browser.open(address.resolve(step)).assertReadable("lesson-" + step.replaceAll("#.*", ""));
                assertThat(browser.driver.executeScript("""
                        const parts = document.querySelector(".step:not([hidden])")
                          .querySelectorAll(".taught, .queues, #history, :scope > .headers");
                        const bottoms = [...parts].map((part) => part.getBoundingClientRect().bottom);
                        return Math.ceil(Math.max(...bottoms));"""))
                        .as(step)
                        .isInstanceOfSatisfying(
                                Long.class, bottomPx -> assertThat(bottomPx).isBetween(1L, 680L));
            }
            browser.resize(390, 844);
            browser.open(address.resolve("write#step=2"));
            assertThat((Long) browser.driver.executeScript(
                            "return Math.round(document.querySelector('main').getBoundingClientRect().top)"))
                    .isBetween(0L, 700L);
            String otherQp = STEP + "[data-fold='QP B1']";
            assertThat(browser.find(otherQp).getDomAttribute("open")).isNull();
            browser.find(otherQp + " summary").click();
            browser.press(Keys.ARROW_RIGHT, "d");
            browser.find(".ladder .lost");
            assertThat(browser.find(otherQp).getText()).contains("expected PSN");
        }
    }
}
