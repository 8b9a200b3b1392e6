package org.jroce.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.result.TenantResult;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.run.StudyRunner;
import org.jroce.fabric.scenario.BuiltIn;

/** Runs scenarios as the command does. */
final class Sim {
    private Sim() {}

    /** Each change is {@code key=value}. */
    static Study study(String yaml, String... changes) {
        Map<String, Entry> settings = new LinkedHashMap<>();
        for (String change : changes) {
            settings.put(change.split("=", 2)[0], YamlReader.readValue("--set", change.split("=", 2)[1]));
        }
        return Study.of(
                "test.yaml",
                YamlReader.read("test.yaml", yaml.getBytes(UTF_8)),
                new Study.Choices(settings, Map.of(), null));
    }

    static StudyResult run(Study study, int threads) {
        try {
            return new StudyRunner(study, threads, null, share -> {}).run();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static Result run(String yaml, String... changes) {
        return run(study(yaml, changes), 1).cases().get(0).result();
    }

    /** By case. */
    static Map<String, Result> builtIn(String name) {
        return run(Study.of(name, BuiltIn.read(name), Study.Choices.NONE), 2).cases().stream()
                .collect(Collectors.toMap(each -> each.variant().name(), StudyResult.Case::result));
    }

    static TenantResult tenant(Result result, String name) {
        return result.tenants().stream()
                .filter(each -> each.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    static QueueResult queue(Result result, String name) {
        return result.queues().stream()
                .filter(each -> each.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    static SimFinding finding(Result result, String kind) {
        return result.findings().stream()
                .filter(each -> each.kind().equals(kind))
                .findAny()
                .orElseThrow(() -> new AssertionError("no " + kind + " in " + result.findings()));
    }

    static double p99Us(Result result, String tenant) {
        return tenant(result, tenant).latency().p99Us();
    }

    static double gbps(Result result) {
        return result.total().goodputGbps();
    }
}
