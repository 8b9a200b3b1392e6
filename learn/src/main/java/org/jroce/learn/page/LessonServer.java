package org.jroce.learn.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jroce.fabric.document.Entry;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonRun;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.lessons.Lessons;
import org.jspecify.annotations.Nullable;

/**
 * Serves the lessons on loopback. Each page is a new run of the engine, so the server keeps no state. Only a few runs
 * go on at once, and each ends at the classroom's limit of steps.
 */
public final class LessonServer implements AutoCloseable {
    private static final int MAX_RUNS = 2;
    private static final int MAX_CONNECTIONS = 64;
    private static final int MAX_WAIT_SECONDS = 10;
    private static final int MAX_ADDRESS_CHARS = 2000;

    /** Any port will do, because a tunnel may change it. A site whose name resolves to loopback is refused by name. */
    private static final Pattern OWN_HOST = Pattern.compile("(?i)(localhost|127\\.0\\.0\\.1|\\[::1])(:[0-9]+)?");

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Semaphore runs = new Semaphore(MAX_RUNS, true);

    /** @param location empty unless it is a redirect */
    private record Response(int status, String html, String location) {
        static Response of(String html) {
            return new Response(HttpURLConnection.HTTP_OK, html, "");
        }

        static Response leadingTo(LessonRun run, String fragment) {
            return new Response(
                    HttpURLConnection.HTTP_SEE_OTHER, "", LessonLink.of(run.lesson(), run.choices()) + fragment);
        }

        static Response refusal(int status, String reason) {
            return new Response(status, LessonIndex.withError(reason), "");
        }
    }

    /** @param port 0 for any that is free */
    public LessonServer(int port) throws IOException {
        // The JDK's server has its limits only as properties. They also bound the threads, at one for a connection.
        System.setProperty("jdk.httpserver.maxConnections", String.valueOf(MAX_CONNECTIONS));
        System.setProperty("sun.net.httpserver.maxReqTime", String.valueOf(MAX_WAIT_SECONDS));
        System.setProperty("sun.net.httpserver.maxRspTime", String.valueOf(6 * MAX_WAIT_SECONDS));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    /** @param lesson null for the list of all */
    public URI addressOf(@Nullable Lesson lesson, StudentChoices choices) {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort()
                + (lesson == null ? "/" : LessonLink.of(lesson, choices)));
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            send(exchange, respondTo(exchange));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // The server is closing.
        }
    }

    private Response respondTo(HttpExchange exchange) throws InterruptedException {
        URI address = exchange.getRequestURI();
        if (!isFromOwnPage(exchange.getRequestHeaders()) || address.isAbsolute()) {
            return new Response(
                    HttpURLConnection.HTTP_FORBIDDEN,
                    "Only a browser on this machine may ask, as localhost or 127.0.0.1.",
                    "");
        } else if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            return Response.refusal(HttpURLConnection.HTTP_BAD_METHOD, "This server takes only GET and HEAD");
        } else if (address.toString().length() > MAX_ADDRESS_CHARS) {
            return Response.refusal(
                    HttpURLConnection.HTTP_REQ_TOO_LONG, "An address has at most " + MAX_ADDRESS_CHARS + " characters");
        }
        String name = StringUtils.strip(address.getPath(), "/");
        if (name.isEmpty()) {
            return Response.of(LessonIndex.page());
        }
        Optional<Lesson> lesson = Lessons.find(name);
        if (lesson.isEmpty()) {
            return Response.refusal(HttpURLConnection.HTTP_NOT_FOUND, "There is no lesson " + Entry.quote(name));
        } else if (!runs.tryAcquire(MAX_WAIT_SECONDS, TimeUnit.SECONDS)) {
            return Response.refusal(HttpURLConnection.HTTP_UNAVAILABLE, "Too many lessons are running. Try again");
        }
        try {
            return run(lesson.get(), LessonLink.fieldsOf(address.getRawQuery()));
        } catch (IllegalArgumentException e) {
            return Response.refusal(
                    HttpURLConnection.HTTP_BAD_REQUEST, "This link cannot be followed: " + e.getMessage());
        } finally {
            runs.release();
        }
    }

    /** Another site may link to a step, but may not fetch, frame or embed a page. */
    private static boolean isFromOwnPage(Headers headers) {
        List<String> hosts = headers.getOrDefault("Host", List.of());
        String origin = headers.getFirst("Origin");
        String site = Objects.requireNonNullElse(headers.getFirst("Sec-Fetch-Site"), "none");
        return hosts.size() == 1
                && OWN_HOST.matcher(hosts.get(0)).matches()
                && (origin == null || origin.equalsIgnoreCase("http://" + hosts.get(0)))
                && (Set.of("none", "same-origin").contains(site)
                        || "document".equals(headers.getFirst("Sec-Fetch-Dest")));
    }

    private static Response run(Lesson lesson, Map<String, String> fields) throws InterruptedException {
        LessonRun run = lesson.run(LessonLink.choicesOf(lesson, fields));
        Map<String, String> newValues = LessonLink.newValuesOf(fields);
        String added = fields.get(LessonLink.ADD);
        if (!newValues.isEmpty()) {
            return Response.leadingTo(run.withValuesOf(lesson.choose(newValues)), "");
        } else if (added != null) {
            int frame = LessonLink.frameOf(fields.getOrDefault(LessonLink.FRAME, ""));
            return Response.leadingTo(run.with(frame, LessonLink.actionOf(added)), "#frame=" + frame);
        }
        return Response.of(LessonReport.live(run));
    }

    private static void send(HttpExchange exchange, Response response) throws IOException {
        Headers headers = exchange.getResponseHeaders();
        headers.set("Content-Type", "text/html; charset=utf-8");
        headers.set("Content-Security-Policy", "frame-ancestors 'none'");
        headers.set("X-Content-Type-Options", "nosniff");
        if (!response.location.isEmpty()) {
            headers.set("Location", response.location);
        }
        byte[] body = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : response.html.getBytes(UTF_8);
        exchange.sendResponseHeaders(response.status, body.length == 0 ? -1 : body.length);
        if (body.length > 0) {
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
