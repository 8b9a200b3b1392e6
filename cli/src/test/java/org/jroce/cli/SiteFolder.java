package org.jroce.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.YamlReader;

/** A folder with an operator's files, and the commands that read them. In a command, {@code @} is the folder. */
record SiteFolder(Path path) {
    private static final String JOB = """
            include: site.yaml
            topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 2, link: 100G}
            traffic: [{from: 0-1, to: 2, size: 20KB}]
            """;

    record Printed(String out, String err) {}

    static SiteFolder in(Path path) throws IOException {
        for (String name : List.of("config_db.json", "dynamic.json", "nic.txt")) {
            Files.copy(Path.of("src/test/resources/site", name), path.resolve(name));
        }
        Files.writeString(path.resolve("job.yaml"), JOB);
        return new SiteFolder(path);
    }

    String read(String name) throws IOException {
        return Files.readString(path.resolve(name));
    }

    void write(String name, String text) throws IOException {
        Files.writeString(path.resolve(name), text);
    }

    Printed run(String line) {
        return run(0, line);
    }

    String refusal(String line) {
        Printed printed = run(Main.BAD_USAGE, line);
        assertThat(printed.out).isEmpty();
        return printed.err;
    }

    /** The settings that these files give, without the comments. */
    Entry imported(String files) {
        return YamlReader.read("imported", run("import " + files).out.getBytes(UTF_8));
    }

    private Printed run(int status, String line) {
        String[] words = line.replace("@", path + "/").split(" ", -1);
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        assertThat(Main.commandLine(List.of(words))
                        .setOut(new PrintWriter(out, true))
                        .setErr(new PrintWriter(err, true))
                        .execute(words))
                .as(err::toString)
                .isEqualTo(status);
        return new Printed(out.toString(), err.toString().replace(path + "/", "@"));
    }
}
