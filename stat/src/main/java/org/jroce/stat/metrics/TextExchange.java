package org.jroce.stat.metrics;

import com.sun.net.httpserver.HttpExchange;
import io.prometheus.metrics.exporter.httpserver.HttpExchangeAdapter;
import java.util.Collections;
import java.util.Enumeration;

/**
 * A scrape that is answered in a text format. Prometheus's client would otherwise choose protobuf whenever the scraper
 * offers it, and fail for want of the jar.
 */
final class TextExchange extends HttpExchangeAdapter {
    TextExchange(HttpExchange exchange) {
        super(exchange);
    }

    @Override
    public HttpRequest getRequest() {
        return new HttpRequest() {
            @Override
            public Enumeration<String> getHeaders(String name) {
                return Collections.enumeration(Collections.list(super.getHeaders(name)).stream()
                        .map(value -> value.replaceAll("application/vnd\\.google\\.protobuf[^,]*,?", ""))
                        .toList());
            }
        };
    }
}
