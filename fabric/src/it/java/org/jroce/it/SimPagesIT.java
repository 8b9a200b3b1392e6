package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jroce.report.Page;
import org.jroce.report.Plot;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** Each kind of page that {@code jroce sim} writes, in a browser. {@link GenIT} has that of {@code gen}. */
class SimPagesIT {
    /** In the first row of the victim's page. */
    private static final String PFC_ALONE = "plotGroups[0].views[0]";

    private static final String DCQCN = "plotGroups[0].views[1]";

    @TempDir
    static Path folder;

    private static Chromium browser;
    private static Path victim;

    @BeforeAll
    static void start() {
        browser = new Chromium();
        victim = report("victim", "victim --set duration=50ms --set warmup=10ms");
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.close();
        }
    }

    private static Path report(String name, String words, Object... more) {
        Path page = folder.resolve(name + ".html");
        Program.run(Jroce.LAUNCHER, "sim", Program.words(words), List.of(more), "--report", page)
                .succeeded();
        return page;
    }

    /** It is left open on the widest screen. */
    private static Document readable(Path page) {
        Document document = browser.open(page.toUri())
                .assertReadable(page.getFileName().toString().replace(".html", ""))
                .document();
        assertThat(document.select("figure:has(table):not(:has(figcaption))"))
                .as("tables without a title")
                .isEmpty();
        assertThat(document.select("figure:has(canvas)")).isNotEmpty().allSatisfy(figure -> {
            assertThat(figure.select(".plot-y").text()).matches(".+ \\(.+\\)");
            assertThat(figure.select(".plot-x").text()).matches("time \\([um]?s\\); .+");
        });
        return document;
    }

    private static void openVictim() {
        browser.open(victim.toUri()).resize(1366, 680);
    }

    private static Object evaluate(String expression) {
        return browser.driver.executeScript("return " + expression);
    }

    private static double number(String expression) {
        return ((Number) evaluate(expression)).doubleValue();
    }

    private static Rectangle plotOf(String caseName) {
        return browser.find("[data-case=" + caseName + "] .plot-area").getRect();
    }

    @Test
    void casesStandSideBySideWithTheSameAxesAndStackOnAPhone() {
        readable(victim);
        assertThat(plotOf("dcqcn").y).isEqualTo(plotOf("pfc-alone").y);
        String tops =
                "plotGroups[0].views.filter((view) => view.plot.keeps_peaks).map((view) => view.chart.scales.y.max)";
        assertThat(number("new Set(" + tops + ").size")).isOne();
        browser.find(".plot-choices label:nth-child(2) input").sendKeys(Keys.SPACE);
        assertThat(number("new Set(" + tops + ").size")).isEqualTo(2);

        browser.resize(390, 844);
        assertThat(plotOf("dcqcn").x).isEqualTo(plotOf("pfc-alone").x);
    }

    @Test
    void theVictimsLineIsSmoothAndOnTopAndKeepsItsMean() {
        openVictim();
        String line = PFC_ALONE + ".lines.at(-1)";
        assertThat(evaluate(line + ".name")).isEqualTo("victim");
        assertThat(number(PFC_ALONE + ".chart.series[2].width"))
                .isGreaterThan(2 * number(PFC_ALONE + ".chart.series[1].width"));
        assertThat(browser.find(".plot-x").getText()).isEqualTo("time (ms); smoothed over 1.02 ms");

        String mean = "%1$s.reduce((sum, value) => sum + value) / %1$s.length";
        String spread = "Math.max(...%1$s.slice(20, -2)) - Math.min(...%1$s.slice(20, -2))";
        String drawn = PFC_ALONE + ".chart.data[2]";
        assertThat(number(mean.formatted(drawn)))
                .isCloseTo(number(mean.formatted(line + ".values")), withinPercentage(0.5));
        assertThat(number(spread.formatted(drawn))).isLessThan(number(spread.formatted(line + ".values")) / 5);
        assertThat(evaluate("mergeSteps([0, 0, 0, 8, 0, 0, null, null], 2, false).join()"))
                .isEqualTo("0,3,1.1428571428571428,");
        assertThat(evaluate("mergeSteps([1, 9, 2, 3, 4], 2, true).join()")).isEqualTo("9,3,4");
        assertThat(evaluate("mergeSteps([1, 2, 3, 4, 9], 4, true).join()")).isEqualTo("9");
    }

    @Test
    void aJaggedLineOfFewStepsIsSmoothedUntilOneZoomsIn() throws IOException {
        List<Float> values =
                IntStream.range(0, 64).mapToObj(step -> step % 2 * 8f).toList();
        Page page = new Page("One plot", "sim");
        Page.addPlot(page.body(), new Plot("Jagged", "Gb/s", 1000, List.of(new Plot.Line("goodput", values))), 0);
        readable(Files.writeString(folder.resolve("jagged.html"), page.toHtml()));
        String tenthPoint = "plotGroups[0].views[0].chart.data[1][9]";
        assertThat(number(tenthPoint)).isEqualTo(4);
        browser.find(".plot-area").sendKeys("+");
        assertThat(number(tenthPoint)).isEqualTo(8);
    }

    @Test
    void keysButtonsAndTheMouseZoomAllPlots() {
        openVictim();
        String from = DCQCN + ".chart.scales.x.min";
        String to = DCQCN + ".chart.scales.x.max";
        double endUs = number(to);
        WebElement plot = browser.find(".plot-area");
        assertThat(browser.find(".plot-help").getText()).contains("zoom");

        plot.sendKeys("+");
        assertThat(List.of(number(from), number(to))).containsExactly(endUs / 4, endUs * 3 / 4);
        plot.sendKeys(Keys.RIGHT, Keys.RIGHT, Keys.RIGHT);
        assertThat(List.of(number(from), number(to))).containsExactly(endUs / 2, endUs);
        plot.sendKeys("++");
        assertThat(browser.find(".plot-x").getText()).endsWith("steps of 64 us");
        assertThat(evaluate(PFC_ALONE + ".chart.data[2]")).isEqualTo(evaluate(PFC_ALONE + ".lines[1].values"));
        plot.sendKeys("0");
        assertThat(List.of(number(from), number(to))).containsExactly(0.0, endUs);

        new Actions(browser.driver)
                .dragAndDropBy(browser.find(".u-over"), 100, 0)
                .perform();
        assertThat(number(from)).isCloseTo(endUs / 2, withinPercentage(2));
        assertThat(browser.find(".plot-readout").getText()).contains("victim: ");
        browser.find("[aria-label=Reset]").click();
        assertThat(number(from)).isZero();
    }

    @Test
    void aKeyHidesALineInEveryCase() {
        openVictim();
        browser.find(".plot-area").sendKeys(Keys.TAB);
        browser.press(Keys.ENTER);
        assertThat(evaluate(DCQCN + ".chart.data[1].every((value) => value === null)"))
                .isEqualTo(true);
        assertThat(browser.document().select("[aria-pressed=false]").eachText()).containsExactly("incast", "incast");
    }

    @Test
    void theCanvasFollowsAChangeOfTheColourScheme() {
        openVictim();
        // It reads a copy, because Chromium logs a warning if one canvas is read twice.
        String hasColour = """
                const canvas = document.querySelector("canvas");
                const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
                copy.drawImage(canvas, 0, 0);
                return copy.getImageData(0, 0, canvas.width, canvas.height).data.join().includes(arguments[0]);
                """;
        for (List<String> scheme : List.of(List.of("dark", ",255,148,72,255,"), List.of("light", ",213,94,0,255,"))) {
            browser.driver.executeCdpCommand(
                    "Emulation.setEmulatedMedia",
                    Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme.get(0)))));
            browser.resize(1366, 680); // This only waits for the next frame.
            assertThat(browser.driver.executeScript(hasColour, scheme.get(1)))
                    .as(scheme.get(0))
                    .isEqualTo(true);
        }
    }

    @Test
    void theLabelOfTheBestPointLiesOnNoDot() {
        Document page = readable(report("sweep", "ecn-sweep --seeds 2 --set duration=2ms --set warmup=1ms"));
        assertThat(page.select(".pareto circle")).hasSize(21);
        assertThat(page.select(".pareto circle.best")).hasSize(1);
        String boxes = "[...document.querySelectorAll('.pareto %s')].map((each) => each.getBoundingClientRect())";
        assertThat(number(boxes.formatted("text.best") + "[0].bottom"))
                .isLessThan(number("Math.min(..." + boxes.formatted("circle") + ".map((box) => box.top))"));
    }

    @Test
    void slowdownAndSeedsAreReadable() {
        Document page = readable(report(
                "slowdown",
                "incast --seeds 2 --set duration=3ms --set warmup=0s",
                "--set=traffic=[{pattern: poisson, load: 30%, sizes: hadoop}]"));
        assertThat(page.select(".slowdown"))
                .hasSize(3)
                .allMatch(figure -> figure.text().contains("log scale"));
    }

    @Test
    void aLargeNetworkIsReadable() {
        assertThat(readable(report("large", "training-cluster --set duration=30us"))
                        .select(".topology")
                        .text())
                .contains("1,024 hosts: h0 to h1023", "1,024 links");
    }

    @Test
    void ofManyCasesTheFirstArePlottedAndTheOthersCanBeChosen() throws IOException {
        Path scenario = Files.writeString(folder.resolve("many.yaml"), """
                topology: {kind: leaf-spine, leaves: 2, spines: 8, hosts_per_leaf: 12, link: 10G}
                traffic: {from: 0, to: 23, qps: 3, size: 100KB}
                cases: {a: {}, b: {}, c: {}, d: {}, e: {}, f: {}, g: {}, h: {}, long: {traffic.size: 1MB}}
                """);
        Document page = readable(report("many", "--threads 1", scenario));
        assertThat(page.select(".plot-row").first().select("canvas")).hasSize(8);

        browser.find(".plot-cases label:last-child input").sendKeys(Keys.SPACE);
        assertThat(browser.find("[data-case=long] canvas").isDisplayed()).isTrue();
        assertThat(browser.find(".plot-choices p").getText()).contains("its own time axis");
    }
}
