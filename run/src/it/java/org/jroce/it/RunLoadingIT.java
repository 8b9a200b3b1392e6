package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs find the device however they were built and started, and see it where Linux shows one. */
class RunLoadingIT {
    @TempDir
    static Path folder;

    private static RunningService run;

    @BeforeAll
    static void open() {
        Needs.programs("ibv_devices");
        run = new RunningService();
    }

    @AfterAll
    static void close() {
        CloseHelper.close(run);
    }

    @Test
    void neitherRpathNorAScriptsOwnLibraryPathHidesTheDevice() {
        assertThat(output("env", "LD_LIBRARY_PATH=" + Conda.path("lib"), "ibv_devices"))
                .contains("jroce0");
        assertThat(output("env", "-u", "LD_LIBRARY_PATH", "LD_BIND_NOW=1", Conda.path("bin/ibv_devinfo")))
                .contains("PORT_ACTIVE");
    }

    @Test
    void aScriptThatPassesOnOnlyTheLibraryPathAndTheSocketStillWorks() {
        Needs.programs("rping");

        assertThat(output("env", "-u", "LD_AUDIT", "sh", "-c", "ibv_devices; ldd $(command -v rping)"))
                .contains(
                        "jroce0", run.socket().resolveSibling("librdmacm.so.1").toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"libibverbs.so.1", "librdmacm.so.1"})
    void everySymbolOfTheOldestAndTheNewestRdmaCoreIsThereUnderItsVersion(String library) {
        Needs.programs("cc", "nm");
        Path debians =
                Path.of(Program.run("cc", "-print-file-name=" + library).out().strip());

        assertThat(symbolsOf(Jroce.ROOT.resolve("cli/target/lib/libjroce-verbs.so")))
                .containsAll(symbolsOf(debians))
                .containsAll(symbolsOf(Conda.path("lib/" + library)));
    }

    private static List<String> symbolsOf(Path library) {
        List<String> symbols = Program.run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library)
                .succeeded()
                .out()
                .lines()
                .filter(symbol -> symbol.contains("@"))
                .map(symbol -> symbol.replace("@@IBVERBS_PRIVATE", "@IBVERBS_PRIVATE"))
                .toList();
        assertThat(symbols).hasSizeGreaterThan(60);
        return symbols;
    }

    @Test
    void addressSanitizerAndValgrindHaveNoComplaint() throws IOException {
        Needs.programs("valgrind");
        String name = "arrived_bytes_are_initialised";
        Path sanitized = RunVerbsIT.compile(Files.createDirectory(folder.resolve("asan")), "-fsanitize=address");

        assertThat(output("env", "ASAN_OPTIONS=detect_leaks=0", sanitized, name))
                .contains("holds");
        assertThat(output("valgrind", "-q", "--error-exitcode=9", RunVerbsIT.compile(folder), name))
                .contains("holds");
    }

    @Test
    void aLibraryWithMuchStaticTlsLoadsAndItsProgramRunsOnceWithItsArguments(@TempDir Path work) throws IOException {
        Files.writeString(work.resolve("big.c"), """
                static __thread char space[300000] __attribute__((tls_model("initial-exec")));
                char *room(void) { return space; }
                """);
        Files.writeString(work.resolve("main.c"), """
                #include <stdio.h>
                #include <stdlib.h>
                char *room(void);
                int main(int count, char **words) {
                    for (int i = 1; i < count; i++) printf("%s|", words[i]);
                    printf("%d %d\\n", room()[299999], getenv("GLIBC_TUNABLES") != NULL);
                }
                """);
        Files.writeString(work.resolve("script"), "#!./main flag\n");
        String script = """
                cc -shared -fPIC -o libbig.so big.c && cc -o main main.c ./libbig.so && chmod +x script
                ./main 'a b' ''
                ./script c
                ldd ./main | grep -c libbig""";

        assertThat(output("env", "-C", work, "sh", "-ec", script)).isEqualTo("a b||0 0\nflag|./script|c|0 0\n1\n");
    }

    @Test
    void theDevicesFilesAreWhereLinuxHasThemAndItsCountersAreCurrent() {
        Needs.programs("ibv_rc_pingpong");
        String script = """
                test -c /dev/infiniband/uverbs0 && ls /sys/class/infiniband /sys/class/infiniband/jroce0/device/net
                port=$(echo /sys/class/infiniband/*/ports/1)
                cat $port/state $port/gids/0 $port/gid_attrs/types/0 $port/gid_attrs/ndevs/0
                read -r before <$port/hw_counters/rx_send_requests
                "$0" arrived_bytes_are_initialised
                echo $(($(find $port -name rx_send_requests -exec cat {} +) - before))
                env -u LD_AUDIT test ! -e /sys/class/infiniband/jroce0""";

        assertThat(output("bash", "-ec", script, RunVerbsIT.compile(folder))).endsWith("""
                        jroce0

                        /sys/class/infiniband/jroce0/device/net:
                        lo
                        4: ACTIVE
                        0000:0000:0000:0000:0000:ffff:7f00:0001
                        RoCE v2
                        lo
                        arrived_bytes_are_initialised holds
                        1
                        """);
    }

    @Test
    void libfabricAndUcxFindTheNicInMemoryAndTheirProbingIsNotComplainedOf() {
        Needs.programs("fi_info", "ucx_info");
        try (Namespace host = Namespace.create("probing");
                Namespace other = Namespace.create("other")) {
            host.cable("wire0", other, "wire0", 1500);
            host.ip("address add 198.18.0.1/24 dev wire0");

            ProgramResult result = host.run(
                            Jroce.LAUNCHER,
                            "run",
                            "--warm_up=0",
                            "sh",
                            "-ec",
                            "fi_info -p verbs -t FI_EP_MSG; fi_info -p 'verbs;ofi_rxm'; ucx_info -d")
                    .succeeded();

            assertThat(result.out())
                    .contains("domain: jroce0", "FI_PROTO_RXM", "Transport: rc_verbs", "Transport: ud_verbs");
            assertThat(result.err()).isEmpty();
        }
    }

    @Test
    void anAddressThatNeverBindsIsStillExplained() {
        Needs.programs("rping");

        assertThat(Program.run(Jroce.LAUNCHER, "run", "rping", "-s", "-a", "198.18.0.9")
                        .err())
                .contains("198.18.0.9 is not an address of the device");
    }

    @Test
    void aProgramThatFailsWithoutTheLibraryGetsAHint() {
        assertThat(Program.run(Jroce.LAUNCHER, "run", "env", "-i", "sh", "-c", "exit 1")
                        .err())
                .contains("did not load jroce's library");
    }

    @Test
    void anOrdinaryUserWhoPosesAsRootGetsTheirOwnRuntimeFolder(@TempDir Path copy) {
        Path launcher = Nobody.install(copy);
        Needs.toSucceed("user namespaces", Nobody.SWITCH_USER, "unshare", "-r", "true");

        assertThat(Program.run(
                                Nobody.SWITCH_USER,
                                "env",
                                "-C",
                                "/",
                                "-u",
                                "JROCE_RUNTIME_DIR",
                                "unshare",
                                "-r",
                                launcher,
                                "run",
                                "printenv",
                                "JROCE_SOCKET")
                        .succeeded()
                        .out())
                .startsWith("/tmp/jroce-" + Nobody.ID + "/");
    }

    private static String output(Object... words) {
        return run.start(words).await().succeeded().out();
    }
}
