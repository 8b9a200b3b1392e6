package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.SessionNotCreatedException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A real browser. A page that logs anything, such as an error of its script, fails its test. */
final class Chromium implements AutoCloseable {
    /** The width and height of a phone, a projector and a laptop. */
    private static final int[][] SCREENS = {{390, 844}, {1024, 768}, {1366, 680}};

    private static final String FAULTS_OF_LAYOUT = """
            const faults = [];
            const page = document.documentElement;
            if (page.scrollWidth > page.clientWidth) {
              faults.push(`the page is ${page.scrollWidth} px wide`);
            }
            const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
            for (let text = texts.nextNode(); text; text = texts.nextNode()) {
              const owner = text.parentElement;
              if (!text.data.trim() || !owner.checkVisibility() || owner.closest("title")) {
                continue;
              }
              const sizePx = parseFloat(getComputedStyle(owner).fontSize) * (owner.getScreenCTM?.().d ?? 1);
              if (sizePx < 11) {
                faults.push(`'${text.data}' has letters of ${sizePx.toFixed(1)} px`);
              }
              const box = owner.getBoundingClientRect();
              if (owner.closest("svg") && (box.left < 0 || box.right > page.clientWidth)) {
                faults.push(`'${text.data}' is cut off`);
              }
              for (const word of owner.closest("h1, h2, h3, th") ? text.data.matchAll(/\\w{2,24}/g) : []) {
                const range = new Range();
                range.setStart(text, word.index);
                range.setEnd(text, word.index + word[0].length);
                if (range.getClientRects().length > 1) {
                  faults.push(`'${word[0]}' is broken in a heading`);
                }
              }
            }
            for (const svg of document.querySelectorAll("figure > svg")) {
              const labels = [...svg.querySelectorAll("text")].filter((label) => label.checkVisibility());
              const boxes = labels.map((label) => label.getBoundingClientRect());
              boxes.forEach((a, i) => boxes.slice(0, i).forEach((b, j) => {
                if (a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom) {
                  faults.push(`'${labels[i].textContent}' lies on '${labels[j].textContent}'`);
                }
              }));
            }
            return faults.slice(0, 10);
            """;

    final ChromeDriver driver;

    Chromium() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Needs.program("chromium").toFile())
                .addArguments(Program.words("--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
                        + " --disable-background-networking --disable-component-update"));
        options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "ALL"));
        boolean isRoot = System.getProperty("user.name").equals("root");
        if (isRoot) {
            options.addArguments("--no-sandbox");
        }
        ChromeDriverService service = new ChromeDriverService.Builder()
                .usingDriverExecutable(Needs.program("chromedriver").toFile())
                .build();
        try {
            driver = new ChromeDriver(service, options);
        } catch (SessionNotCreatedException e) {
            // Without root, its sandbox takes user namespaces or a setuid helper, and a machine may allow neither.
            Needs.that(isRoot, "needs a sandbox that Chromium can use");
            throw e;
        }
        driver.manage().timeouts().implicitlyWait(Duration.ofSeconds(30));
        resize(1366, 680);
    }

    /** The page after its scripts have run. It must be readable on every screen. */
    static Document render(Path page) {
        try (Chromium browser = new Chromium()) {
            return browser.open(page.toUri())
                    .assertReadable(page.getFileName().toString())
                    .document();
        }
    }

    Chromium open(URI page) {
        driver.get(page.toString());
        return this;
    }

    /** Waits until the page has such an element. */
    WebElement find(String cssSelector) {
        return driver.findElement(By.cssSelector(cssSelector));
    }

    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    Document document() {
        return Jsoup.parse(driver.getPageSource());
    }

    void resize(int widthPx, int heightPx) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", widthPx, "height", heightPx, "deviceScaleFactor", 1, "mobile", false));
        awaitRedraw();
    }

    /**
     * On each screen, nothing overflows sideways, no text is tiny, no heading is broken inside a word and no label lies
     * on another. With {@code -Djroce.screenshots=FOLDER}, it also saves pictures of the whole page under this name.
     */
    Chromium assertReadable(String name) {
        for (int[] screen : SCREENS) {
            resize(screen[0], screen[1]);
            saveScreenshots(name + "-" + screen[0]);
            assertThat((List<?>) driver.executeScript(FAULTS_OF_LAYOUT))
                    .as("%s at %d px", name, screen[0])
                    .isEmpty();
        }
        return this;
    }

    private void saveScreenshots(String name) {
        String folder = System.getProperty("jroce.screenshots");
        for (String scheme : folder == null ? List.<String>of() : List.of("dark", "light")) {
            driver.executeCdpCommand(
                    "Emulation.setEmulatedMedia",
                    Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
            // A picture of the whole page has no scrollbar, and would be cut short by the width of one.
            driver.executeCdpCommand("Emulation.setScrollbarsHidden", Map.of("hidden", true));
            awaitRedraw();
            Map<String, Object> picture =
                    driver.executeCdpCommand("Page.captureScreenshot", Map.of("captureBeyondViewport", true));
            driver.executeCdpCommand("Emulation.setScrollbarsHidden", Map.of("hidden", false));
            awaitRedraw();
            try {
                Files.write(
                        Files.createDirectories(Path.of(folder)).resolve(name + "-" + scheme + ".png"),
                        OutputType.BYTES.convertFromBase64Png((String) picture.get("data")));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void awaitRedraw() {
        driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
    }

    @Override
    public void close() {
        try {
            assertThat(driver.manage().logs().get(LogType.BROWSER).getAll())
                    .as("the page's console")
                    .extracting(LogEntry::getMessage)
                    .isEmpty();
        } finally {
            driver.quit();
        }
    }
}
