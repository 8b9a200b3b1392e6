package org.jroce.fabric.shard;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.run.Seeds;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.Variant;
import org.jroce.report.RunFailure;

/**
 * What {@code --shard} prints. It holds all that a merge needs, so that a merge simulates nothing.
 *
 * @param program as {@link StudyKeys#program} gives it
 * @param inputs as {@link StudyKeys#ofInputs} gives it
 * @param runs in the order of {@link Shard#runsOf}
 */
public record ShardFile(
        int shardFormatVersion, Shard shard, String program, String inputs, StudyOutline study, List<StoredRun> runs) {
    private static final String VERSION_KEY = "shard_format_version";

    /** A study without its scenarios. */
    record StudyOutline(
            String title,
            String description,
            List<VariantOutline> variants,
            boolean sweep,
            int conflicts,
            Seeds seeds) {
        static StudyOutline of(Study study) {
            List<VariantOutline> variants = study.variants().stream()
                    .map(variant -> new VariantOutline(variant.name(), variant.settings(), variant.review()))
                    .toList();
            return new StudyOutline(
                    study.title(), study.description(), variants, study.isSweep(), study.conflicts(), study.seeds());
        }

        /** It can be reported, but not run. */
        Study toStudy() {
            List<Variant> bare = variants.stream()
                    .map(variant ->
                            new Variant(variant.name, variant.settings, Entry.emptyMapping(title, ""), variant.review))
                    .toList();
            return new Study(title, description, bare, sweep, conflicts, seeds);
        }
    }

    record VariantOutline(String name, Map<String, String> settings, List<SimFinding> review) {}

    public static ShardFile of(Shard shard, StudyKeys keys, FinishedRuns finished) {
        keys.requireUnchangedFiles();
        List<StoredRun> runs = shard.runsOf(keys.study()).stream()
                .map(run -> finished.find(run)
                        .orElseThrow(() -> new RunFailure("a kept run was removed before the shard was complete")))
                .toList();
        return new ShardFile(
                StoredJson.VERSION, shard, keys.program(), keys.ofInputs(), StudyOutline.of(keys.study()), runs);
    }

    /** Prints only ASCII, so that the names survive whatever encoding a batch system gives to standard output. */
    public void print(PrintWriter out) {
        try {
            StoredJson.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValue(out, this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.println();
    }

    /** @throws IllegalArgumentException with the file's name, and what is wrong with it */
    static ShardFile read(Path file) {
        JsonNode tree = treeOf(file);
        if (tree.isMissingNode()) {
            throw new IllegalArgumentException(file + " is empty; its job has not finished");
        }
        if (!tree.has(VERSION_KEY)) {
            throw new IllegalArgumentException(file + " is not a shard, which only --shard prints");
        }
        if (tree.path(VERSION_KEY).intValue() != StoredJson.VERSION) {
            throw new IllegalArgumentException(file + " is a shard of format "
                    + tree.path(VERSION_KEY).intValue() + ", and this jroce reads format " + StoredJson.VERSION);
        }
        try {
            ShardFile read = StoredJson.MAPPER.treeToValue(tree, ShardFile.class);
            if (read.isWhole()) {
                return read;
            }
        } catch (JsonProcessingException | IllegalArgumentException e) {
            throw new IllegalArgumentException(file + " is damaged", e);
        }
        throw new IllegalArgumentException(file + " is damaged: it lacks some of its runs");
    }

    private boolean isWhole() {
        return !study.variants.isEmpty()
                && runs.size() == shard.runsOf(study.toStudy()).size();
    }

    private static JsonNode treeOf(Path file) {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return StoredJson.MAPPER.readTree(in);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    file + (e instanceof JsonEOFException ? " is truncated" : " is truncated, or is not JSON alone"),
                    e);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + e.getMessage(), e);
        }
    }
}
