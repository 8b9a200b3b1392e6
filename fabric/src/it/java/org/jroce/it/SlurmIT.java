package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code jroce sim --slurm} on a real Slurm. */
class SlurmIT {
    private static final String SCENARIO = "it's \"a\" $weep.yaml";
    private static final String KEPT = "it's \"a\" $weep.runs";

    @TempDir
    static Path clusterFolder;

    private static OneNodeSlurm slurm;

    private Path folder;

    /** The cluster starts here, since a skip in a set-up for the whole class would hide the tests. */
    @BeforeEach
    void start(@TempDir Path parent) throws IOException {
        if (slurm == null) {
            slurm = new OneNodeSlurm(clusterFolder);
        }
        folder = Files.createDirectory(parent.resolve("100%j of `my' work"));
        Files.writeString(folder.resolve(SCENARIO), """
                topology: {kind: star, hosts: 4, link: 10G}
                switch: {queues: {3: {pfc: true, ecn: {kmin: 5KB, kmax: 50KB, pmax: 10%}}}}
                traffic: {pattern: poisson, load: 60%, size: 20KB}
                duration: 1ms
                """);
    }

    @AfterAll
    static void stop() {
        CloseHelper.close(slurm);
    }

    private Program sim(Object... flags) {
        return slurm.start(folder, Jroce.LAUNCHER, "sim", SCENARIO, List.of(flags));
    }

    private String run(Object... command) {
        return slurm.start(folder, command).await().succeeded().out();
    }

    private List<Path> filesIn(String name) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve(name))) {
            return files.sorted().toList();
        }
    }

    @Test
    void aJobArrayGivesTheResultsOfALocalRunAndResumes() throws IOException {
        List<String> flags = List.of(
                "--sweep", "nic.cc=none,dcqcn", "--seeds", "3", "--set", "traffic.tenant=a 'b' $HOME", "--json");
        String local = sim(flags, "--report=local.html", "--csv=local")
                .await()
                .succeeded()
                .out();

        ProgramResult cluster = sim(flags, "--slurm", "--report=slurm.html", "--csv=slurm")
                .await()
                .succeeded();
        assertThat(cluster.err())
                .contains("6 runs in " + (OneNodeSlurm.MAX_ARRAY_SIZE - 1) + " tasks", "6 of 6 runs done");
        assertThat(cluster.out()).isEqualTo(local);
        assertThat(folder.resolve("slurm.html")).hasSameBinaryContentAs(folder.resolve("local.html"));
        assertThat(filesIn("local"))
                .isNotEmpty()
                .allSatisfy(file -> assertThat(folder.resolve("slurm").resolve(file.getFileName()))
                        .hasSameBinaryContentAs(file));
        assertThat(filesIn(KEPT + "/logs")).hasSize(3);

        Files.delete(filesIn(KEPT + "/finished-runs").get(0));
        ProgramResult resumed = sim(flags, "--slurm").await().succeeded();
        assertThat(resumed.err()).contains("holds 5 of 6 runs", "1 run in 1 task");
        assertThat(resumed.out()).isEqualTo(local);
    }

    @Test
    void aFailedTaskAndACancelledOneAreReported() throws IOException {
        Program sim = sim("--seeds=2", "--slurm", "--sbatch", "--hold --comment='two words'")
                .awaitOutput("2 pending");
        String job = run("squeue", "--noheader", "--states=pending", "--format=%F %k")
                .strip();
        assertThat(job).endsWith(" two words");
        job = job.substring(0, job.indexOf(' '));

        Files.writeString(folder.resolve(SCENARIO), Files.readString(folder.resolve(SCENARIO)) + "warmup: 1us");
        run("scancel", job + "_2");
        run("scontrol", "release", job + "_1");

        ProgramResult result = sim.await();
        assertThat(result.status()).isOne();
        assertThat(result.out()).isEmpty();
        assertThat(result.err())
                .contains("task 1: FAILED. Its log is " + KEPT + "/logs/" + job + "_1.log")
                .contains("has changed since the job was submitted")
                .containsIgnoringCase("task 2: cancelled");
    }

    @Test
    void aSecondCommandWaitsForTheJobOfOneThatWasKilledAndCtrlCCancelsIt() {
        sim("--slurm", "--sbatch=--partition=closed").awaitOutput("1 pending").close();
        assertThat(run("squeue", "--noheader", "--partition=closed")).hasLineCount(1);

        ProgramResult result =
                sim("--slurm").awaitOutput("is still at work").signal("INT").await();
        assertThat(result.status()).isEqualTo(130);
        assertThat(result.err()).contains("cancelled the Slurm job", "the same command resumes");
        assertThat(run("squeue", "--noheader", "--partition=closed")).isEmpty();
    }

    @Test
    void theRefusalOfSbatchIsPassedOn() {
        ProgramResult result = sim("--slurm", "--sbatch", "-p nowhere").await();
        assertThat(result.status()).isOne();
        assertThat(result.err()).contains("sbatch did not submit the job", "invalid partition");
    }
}
