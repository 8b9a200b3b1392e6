package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Other people's programs, unmodified, on networks that the archive brings up. Each test counts the RoCE packets that
 * arrived, since MPI and UCX would pass just as well through shared memory or TCP.
 */
class NetProgramsIT {
    private static final List<String> HOSTS = List.of("h0", "h1", "h2", "h3");
    private static final int UCX_PORT = 13_337;

    private static Path folder;
    private static Archive archive;
    private static RunningNet clean;
    private static RunningNet lossy;

    @BeforeAll
    static void open(@TempDir Path parent) throws IOException {
        folder = parent;
        archive = Archive.unpackIn(parent);
        Path launcher = archive.launcher();
        clean = new RunningNet(Files.createDirectory(parent.resolve("clean")), launcher, List.of()).up("");
        lossy = new RunningNet(Files.createDirectory(parent.resolve("with loss")), launcher, List.of())
                .up("--hosts 4 --fault drop,p=2%");
    }

    @AfterAll
    static void close() {
        CloseHelper.closeAll(clean, lossy);
    }

    @ParameterizedTest
    @CsvSource({"Debian,rc", "Debian,ud", "conda-forge,rc", "conda-forge,ud"})
    void ucx(String builder, String transport) {
        String command = "UCX_TLS=" + transport + " " + program(builder, "ucx_perftest");

        assertThat(exchange(UCX_PORT, command, command + " h1 -t tag_bw -s 65536 -n 50 -w 2", 50 * 16))
                .containsPattern("Final: +50 ");
    }

    @ParameterizedTest
    @CsvSource({"Debian,ucx", "Debian,libfabric", "conda-forge,ucx", "conda-forge,libfabric"})
    void mpiOverFourHostsThatLosePackets(String builder, String layer) {
        Path collectives = compileCollectives(builder, folder.resolve("collectives-" + builder));
        boolean isUcx = layer.equals("ucx");
        String flags = isUcx
                ? "--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any --mca osc ucx"
                : "--mca pml cm --mca mtl ofi --mca mtl_ofi_provider_include verbs;ofi_rxm";
        List<Long> before = receivedBytes();
        long resentBefore = resent();

        ProgramResult result = lossy.exec(
                        "h0",
                        Program.words("env UCX_TLS=rc,self UCX_RC_TIMEOUT=200ms"),
                        program(builder, "mpirun"),
                        Program.words("--allow-run-as-root -H h0,h1,h2,h3 --bind-to none --mca btl self " + flags),
                        collectives,
                        isUcx ? List.of("one-sided") : List.of())
                .await();

        assertThat(result.succeeded().out().lines())
                .containsAll(IntStream.range(0, 4)
                        .mapToObj(rank -> "rank %d on h%d is right".formatted(rank, rank))
                        .toList());
        List<Long> after = receivedBytes();
        assertThat(IntStream.range(0, 4)).allMatch(host -> after.get(host) - before.get(host) > 1 << 19);
        assertThat(resent()).isGreaterThan(resentBefore);
    }

    @Test
    void theDocsLinesForSomeoneElsesCiWorkForAnOrdinaryUser(@TempDir Path job) throws IOException {
        Nobody.requireJava();
        Needs.toSucceed("user namespaces", Nobody.SWITCH_USER, "unshare", "-rnm", "true");
        String lines = Files.readString(Jroce.ROOT.resolve("docs/net.md"))
                .split("## In your own CI")[1]
                .split("```(sh)?")[1];
        Files.copy(archive.file(), job.resolve(archive.file().getFileName()));
        compileCollectives("Debian", job.resolve("my-mpi-test"));
        Program.run("chown", "-R", Nobody.ID, job).succeeded();

        ProgramResult result = Program.run(
                Nobody.SWITCH_USER,
                "env",
                "-C",
                job,
                "HOME=" + job,
                "JROCE_RUNTIME_DIR=" + job.resolve("run"),
                "sh",
                "-c",
                lines);

        assertThat(result.succeeded().out()).contains("rank 0 on h0 is right", "rank 3 on h3 is right");
        assertThat(job.resolve("run")).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-p verbs -e msg", "-p 'verbs;ofi_rxm' -e rdm"})
    void libfabric(String flags) {
        Needs.programs("fi_pingpong");
        String command = "fi_pingpong -c -I 10 -S 65536 " + flags;

        assertThat(exchange(47_592, command, command + " h1", 10 * 16)).containsPattern("64k +10 +=10");
    }

    @Test
    void fio() {
        Needs.programs("fio");
        String command = "fio --name=job --ioengine=rdma --port=8998 --bs=64k --size=4m --iodepth=4";

        assertThat(exchange(
                        8998, command + " --rw=read", command + " --hostname=198.18.0.2 --verb=write --rw=write", 1024))
                .contains("io=4096KiB");
    }

    @Test
    void qperf() {
        Needs.programs("qperf");

        assertThat(exchange(19_765, "qperf", "qperf h1 -to 60 -t 1 -cm1 rc_lat quit", 1))
                .containsPattern("latency += +\\d");
    }

    @Test
    void xrc() {
        Needs.programs("ibv_xsrq_pingpong");
        String command = "ibv_xsrq_pingpong -g 0 -n 30";

        assertThat(exchange(18_515, command, command + " h1", 30)).contains("success");
    }

    @Test
    void multicast() {
        Needs.programs("mckey");
        long before = clean.counter("h1", "rx_packets");
        try (Program receiver = clean.exec("h1", Program.words("stdbuf -oL mckey -m 239.1.2.3 -b 198.18.0.2 -C 10"))
                .awaitOutput("joined")) {
            clean.output("h0", "mckey -m 239.1.2.3 -b 198.18.0.1 -C 10 -s");

            assertThat(receiver.await().succeeded().out()).contains("data transfers complete");
        }
        assertThat(clean.counter("h1", "rx_packets") - before).isEqualTo(10);
    }

    private static Path compileCollectives(String builder, Path executable) {
        Path source = Jroce.ROOT.resolve("net/src/it/c/collectives.c");
        Program.run("env", "OMPI_CC=cc", program(builder, "mpicc"), "-Wall", "-Werror", "-o", executable, source)
                .succeeded();
        return executable;
    }

    private static String program(String builder, String name) {
        if (builder.equals("conda-forge")) {
            return Conda.path("bin/" + name).toString();
        }
        Needs.programs(name);
        return name;
    }

    /** Returns what the client printed. Neither end may have drawn a complaint from jroce. */
    private static String exchange(int port, String serverScript, String clientScript, int leastPackets) {
        long before = clean.counter("h1", "rx_packets");
        try (Program server = clean.server("h1", port, serverScript)) {
            ProgramResult client = clean.net("exec h0", clientScript).await().succeeded();
            assertThat(client.err() + server.await().succeeded().err()).doesNotContain("jroce:");
            assertThat(clean.counter("h1", "rx_packets") - before).isGreaterThanOrEqualTo(leastPackets);
            return client.out();
        }
    }

    private static List<Long> receivedBytes() {
        return HOSTS.stream().map(host -> lossy.counter(host, "rx_bytes")).toList();
    }

    private static long resent() {
        return HOSTS.stream()
                .mapToLong(host -> lossy.counter(host, "retransmitted_packets"))
                .sum();
    }
}
