package org.jroce.learn.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.learn.StudentChoices;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The server as a client meets it. A plain socket can send the headers that a browser would never let a test set. */
class LessonServerTest {
    private static LessonServer server;
    private static URI address;

    @BeforeAll
    static void start() throws IOException {
        server = new LessonServer(0);
        address = server.addressOf(null, StudentChoices.NONE);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    /** @param headers with semicolons between them. OWN stands for the server's address and port */
    private static String ask(String request, String headers) throws IOException {
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            String lines = headers.replace("OWN", address.getAuthority()).replace("; ", "\r\n");
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\n" + lines + "\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static String get(String path) throws IOException {
        return ask("GET " + path, "Host: OWN");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | Host: OWN
            200 | Host: localhost:8080; Origin: http://localhost:8080; Sec-Fetch-Site: same-origin
            200 | Host: OWN; Sec-Fetch-Site: cross-site; Sec-Fetch-Dest: document
            403 | Accept: text/html
            403 | Host: site.example
            403 | Host: localhost.site.example
            403 | Host: OWN; Host: site.example
            403 | Host: OWN; Origin: http://site.example
            403 | Host: OWN; Origin: http://127.0.0.1:1
            403 | Host: OWN; Origin: null
            403 | Host: OWN; Sec-Fetch-Site: cross-site; Sec-Fetch-Dest: image
            403 | Host: OWN; Sec-Fetch-Site: same-site; Sec-Fetch-Dest: iframe
            """)
    void onlyItsOwnPagesAndLinksAreServed(int status, String headers) throws IOException {
        String response = ask("GET /write", headers);
        assertThat(response).startsWith("HTTP/1.1 " + status);
        assertThat(response.contains("WRITE_FIRST")).isEqualTo(status == 200);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /los                         | 404 | There is no lesson
            /../sources/x                | 404 | There is no lesson
            /loss?packets=1000000        | 400 | packets is one of 3, 5, 12, 40
            /loss?size=1                 | 400 | has no parameter
            /loss?harm=2.eat             | 400 | is none of drop, delay
            /loss?harm=99999999999.drop  | 400 | is not the number of a frame
            /loss?add=drop               | 400 | is not the number of a frame
            /loss?delay=%3Cscript%3Ealert | 400 | &lt;script&gt;alert
            """)
    void aBadLinkIsExplained(String path, int status, String words) throws IOException {
        assertThat(get(path)).startsWith("HTTP/1.1 " + status).contains(words, "A frame, byte by byte");
    }

    private static String dropping(int frames) {
        return "?harm="
                + IntStream.rangeClosed(1, frames)
                        .mapToObj(frame -> frame + ".drop")
                        .collect(Collectors.joining("-"));
    }

    @Test
    void itsWorkIsBounded() throws IOException {
        assertThat(ask("POST /loss", "Host: OWN")).startsWith("HTTP/1.1 405");
        assertThat(get("/loss?" + "x".repeat(3000))).startsWith("HTTP/1.1 414");
        assertThat(get("/loss" + dropping(51))).startsWith("HTTP/1.1 400").contains("at most 50");
        assertThat(get("/loss" + dropping(50))).contains("RETRY_EXCEEDED");
        assertThat(get("/selective?packets=24&harm=17.drop&delay=20us").length())
                .isLessThan(3_000_000);
    }

    @Test
    void aHarmLeadsToAnAddressThatHoldsEveryChoice() throws IOException {
        assertThat(get("/dcqcn?g=1%2F2&harm=3.mark&frame=9&add=delay"))
                .startsWith("HTTP/1.1 303")
                .contains("Location: /dcqcn?g=1%2F2&harm=3.mark-9.delay#frame=9");
        assertThat(get("/loss?harm=6.drop&set-timeout=5&set-delay=2us"))
                .contains("Location: /loss?timeout=5&harm=6.drop\r");
        assertThat(get("/loss?harm=6.drop&set-packets=3")).contains("Location: /loss?packets=3\r");
        assertThat(get("/loss?packets=3&harm=2.pass"))
                .contains("WRITE_LAST 102")
                .doesNotContain("B sends NAK");
    }
}
