package org.jroce.fabric.site;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.fabric.document.Entry;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * An operator's files, sorted by what they hold. One file may hold several things, as a pasted terminal session does.
 * Where two give the same setting, the later one wins.
 */
public final class SiteFiles {
    private static final int MAX_CHARS = 64 << 20;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern START_OF_JSON = Pattern.compile("(?m)^\\h*\\{");
    private static final Pattern OTHER_JSON = Pattern.compile("\\s*(\"|\\[\\s*[{\"\\]])");
    private static final Pattern REST_OF_JSON = Pattern.compile("\\s*[,}\\]\"]");
    private static final Pattern JINJA = Pattern.compile("\\{%|\\{\\{|\\{#");

    final Caveats caveats = new Caveats();
    final ConfigDb sonic = new ConfigDb();
    final QosDump qos = new QosDump(caveats);
    final DcqcnDump dcqcn = new DcqcnDump(caveats);

    private SiteFiles() {}

    /** @throws IllegalArgumentException if a file cannot be read, or holds nothing that is known */
    public static SiteFiles read(List<Path> files) {
        SiteFiles site = new SiteFiles();
        files.forEach(file -> site.add(Entry.printable(file.toString(), 600), textOf(file)));
        return site;
    }

    private static String textOf(Path file) {
        File source = new File(file.toString().equals("-") ? "/dev/stdin" : file.toString());
        try (Reader reader = new UnicodeReader(new FileInputStream(source))) {
            StringBuilder text = new StringBuilder();
            char[] buffer = new char[8192];
            for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
                if (text.append(buffer, 0, count).length() > MAX_CHARS) {
                    throw new IllegalArgumentException(file + " is longer than " + (MAX_CHARS >> 20) + " MiB");
                }
            }
            return text.toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(file + " is not UTF-8 or UTF-16 text. Save it as UTF-8", e);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + e.getMessage(), e);
        }
    }

    private void add(String file, String text) {
        if (OTHER_JSON.matcher(text).lookingAt()) {
            throw new IllegalArgumentException(file + whyUnknown(text));
        }
        StringBuilder rest = new StringBuilder();
        boolean isKnown = false;
        int at = 0;
        for (Matcher start = START_OF_JSON.matcher(text); start.find(at); isKnown = true) {
            rest.append(text, at, start.start());
            at = addJson(file, text, start.start());
        }
        for (String line :
                rest.append(text, at, text.length()).toString().lines().toList()) {
            String plain = line.replaceAll("\\h+", " ").strip();
            isKnown |= qos.read(file, plain) || dcqcn.read(file, plain);
        }
        if (!isKnown) {
            throw new IllegalArgumentException(file + whyUnknown(text));
        }
    }

    /** Returns where the JSON ends. */
    private int addJson(String file, String text, int start) {
        long linesBefore = text.substring(0, start).lines().count();
        try (JsonParser parser = JSON.createParser(text.substring(start).toCharArray())) {
            JsonNode root = JSON.readTree(parser);
            int end = start + (int) parser.currentLocation().getCharOffset();
            if (REST_OF_JSON.matcher(text).region(end, text.length()).lookingAt()) {
                throw new JsonParseException(parser, "this brace closes the whole file, but more follows");
            }
            addTables(file, root);
            return end;
        } catch (JsonProcessingException e) {
            if (JINJA.matcher(text).find()) {
                throw new IllegalArgumentException(file + whyUnknown(text), e);
            }
            String line = e.getLocation() == null
                    ? ""
                    : ":" + (linesBefore + e.getLocation().getLineNr());
            String problem = e.getOriginalMessage().startsWith("Unexpected end-of-input")
                    ? "it ends before its last brace. Is it cut short?"
                    : Entry.printable(e.getOriginalMessage().replaceFirst("(?s) \\((for|not recognized) .*", ""), 200);
            throw new IllegalArgumentException(file + line + ": not valid JSON: " + problem, e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void addTables(String file, JsonNode root) {
        boolean hasSeveralChips = root.path("asic0").isObject();
        if (hasSeveralChips) {
            caveats.add(file + " is of a switch with several chips. Only asic0 was read");
        }
        if (!sonic.add(file, hasSeveralChips ? root.path("asic0") : root)) {
            throw new IllegalArgumentException(file + " is JSON, but has none of SONiC's tables for ports, QoS or"
                    + " buffers, such as PORT_QOS_MAP, QUEUE or BUFFER_POOL");
        }
    }

    private static String whyUnknown(String text) {
        if (text.isBlank()) {
            return " is empty";
        }
        if (JINJA.matcher(text).find()) {
            return " is a Jinja template that has not been rendered. Import the switch's"
                    + " /etc/sonic/config_db.json, or the output of 'sonic-cfggen -d -t TEMPLATE'";
        }
        return OTHER_JSON.matcher(text).lookingAt()
                ? ": not valid JSON for SONiC: it must start with {"
                : " is not SONiC's JSON, the output of 'mlnx_qos -i IF', or a list of mlx5's DCQCN parameters";
    }
}
