package org.jroce.fabric.shard;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.run.Seeds;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.Variant;
import org.jroce.fabric.scenario.Scenario;

/** Checksums of all that decides a study's results, so that no run is ever taken for another. */
public final class StudyKeys {
    private final Study study;
    private final String program;
    private final InputFiles files = new InputFiles();
    private final List<String> variants;

    /** @param version of jroce */
    public StudyKeys(Study study, String version) {
        this.study = study;
        this.program = version + " (" + ProgramChecksum.HEX.substring(0, 16) + ")";
        this.variants = study.variants().stream().map(this::keyOf).toList();
    }

    public Study study() {
        return study;
    }

    /** jroce's version, and a checksum of its code. */
    String program() {
        return program;
    }

    /** Depends on no other run, so that a sweep with more values or seeds finds the runs that it shares. */
    String ofRun(int run) {
        String inputs = variants.get(study.positionOf(run));
        return new Checksum().add(StoredJson.VERSION).add(program).add(inputs).hex() + "-" + study.seedOf(run);
    }

    /** Leaves the program out, so that any build can check shards against their scenario. */
    String ofInputs() {
        Checksum checksum =
                new Checksum().add(study.isSweep()).add(study.conflicts()).add(study.seeds());
        for (int run = 0; run < study.runs(); run += study.seeds().runs()) {
            Variant variant = study.variantOf(run);
            checksum.add(variant.name()).add(variant.describe()).add(study.seedOf(run));
        }
        variants.forEach(checksum::add);
        return checksum.hex();
    }

    /** Of the inputs and the program together, and of the place, if one study can be in several. */
    public String ofStudyAt(Path place) {
        return new Checksum().add(ofInputs()).add(program).add(place).hex();
    }

    /** A run reads its files as it goes, so call this before its result is stored under these keys. */
    void requireUnchangedFiles() {
        files.requireUnchanged();
    }

    private String keyOf(Variant variant) {
        Checksum checksum = new Checksum();
        Scenario.filesOf(variant.document()).forEach(file -> checksum.add(files.checksumOf(file)));
        add(checksum, variant.document().without(Seeds.KEY));
        return checksum.hex();
    }

    /** Comments, layout and the file's name do not count. The order of keys does, since a later wildcard wins. */
    private static void add(Checksum checksum, Entry entry) {
        List<Entry> items = entry.items();
        if (entry.isMapping()) {
            checksum.add("mapping of " + entry.fields().size());
            for (Map.Entry<String, Entry> field : entry.fields().entrySet()) {
                add(checksum.add(field.getKey()), field.getValue());
            }
        } else if (items != null) {
            checksum.add("list of " + items.size());
            items.forEach(item -> add(checksum, item));
        } else {
            checksum.add("value").add(entry);
        }
    }
}
