package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.fabric.job.Job;
import org.jroce.fabric.report.StudyJson;
import org.jroce.fabric.result.CollectiveResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.scenario.Scenario;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobTest {
    private static final String JOB = """
            topology: {kind: rail, servers: 8, nics_per_server: 2, link: 100G}
            switch: {queues: {3: {pfc: true}}}
            nic: {mtu: 4096}
            traffic:
              - parallel: {pp: 2, expert: 2, tensor: 2}
                repeat: 3
                steps:
                  - repeat: 2
                    steps:
                      - {compute: 100us}
                      - {collective: allreduce, over: tensor, size: 1MiB}
                      - {collective: all-to-all, over: expert, size: 512KiB}
                  - {collective: allreduce, over: data, size: 1MiB, name: gradients}
            """;

    @Test
    void anIterationIsItsStepsInTurn() {
        Result result = Sim.run(JOB);
        assertThat(result.collectives())
                .extracting(each -> each.name() + " " + each.groups() + "x" + each.ranks() + " " + each.count())
                .containsExactly("ring-allreduce over tensor 8x2 6", "all-to-all over expert 8x2 6", "gradients 4x4 3");
        List<Double> us =
                result.collectives().stream().map(CollectiveResult::timeUs).toList();
        assertThat(result.jobs().get(0).iterationsUs())
                .hasSize(3)
                .allSatisfy(timeUs -> assertThat(timeUs)
                        .isCloseTo(2 * (100 + us.get(0) + us.get(1)) + us.get(2), withinPercentage(1)));
        assertThat(result.flows())
                .hasSize(16)
                .allMatch(flow -> flow.bytes() == 3 * (2 * (256 << 10) + 6 * (256 << 10)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tensor               | 0 1
            expert               | 0 2
            dp                   | 0 2 4 6
            pipeline             | 0 8
            {size: 4, stride: 4} | 0 4 8 12
            """)
    void groupsAreLaidOutAsInMegatron(String over, String first) {
        Study study = Sim.study(JOB, "traffic.0.steps=[{collective: allgather, size: 1MB, over: " + over + "}]");
        Job job = (Job) Scenario.of(study.documentOf(0)).traffic().get(0);
        List<List<Integer>> groups = job.steps().get(0).groups();
        assertThat(groups.get(0).stream().map(String::valueOf).collect(Collectors.joining(" ")))
                .isEqualTo(first);
        assertThat(groups.stream().flatMap(List::stream).sorted())
                .isEqualTo(IntStream.range(0, 16).boxed().toList());
    }

    @Test
    void twoJobsShareTheirLinks() {
        String one = "{collective: allreduce, size: 8MiB, rings: 2}";
        double aloneGBps =
                Sim.run(JOB, "traffic=[" + one + "]").collectives().get(0).busbwGBps();
        assertThat(Sim.run(JOB, "traffic=[" + one + ", " + one + "]").collectives())
                .hasSize(2)
                .allSatisfy(each -> assertThat(each.busbwGBps()).isCloseTo(aloneGBps / 2, withinPercentage(5)));
    }

    @Test
    void theWarmUpLeavesEarlyIterationsOut() {
        String[] changes = {
            "traffic=[{collective: allreduce, size: 1MiB, rings: 2, repeat: forever}]",
            "faults=[{kind: slow-link, link: all, rate: 50%, for: 500us}]",
            "duration=2ms",
            "warmup=1ms"
        };
        CollectiveResult result = Sim.run(JOB, changes).collectives().get(0);
        assertThat(result.timeUs())
                .isCloseTo(
                        result.iterations().get(result.iterations().size() - 1).timeUs(), withinPercentage(2))
                .isLessThan(0.7 * result.iterations().get(0).timeUs());
    }

    @Test
    void theJsonHasTheNamesOfNcclTests() {
        assertThat(StudyJson.of(Sim.run(Sim.study(JOB), 1))).contains("\"algbw_GBps\"", "\"busbw_GBps\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            traffic.0.parallel.tensor=3                | is 12 ranks, and the job has 16 hosts
            traffic.0.parallel.expert=3                | expert, which is 3, must divide data, which is 4
            traffic.0.parallel.tp=2                    | a second time
            traffic.0.steps.1.over=context             | as in {context: 8}
            traffic.0.steps.1.over={size: 3}           | must divide the job's 16 ranks
            traffic.0.steps.1={allreduce: 1GB}         | write a collective as {collective: allreduce
            traffic.0.steps.1.compute=1ms              | Make each a step of its own
            traffic.0.steps.1.collective=broadcast     | 'broadcast' is not known
            traffic.0.steps.0.repeat=1000000           | take 1,000,000 in an iteration
            traffic.0.steps=[{compute: 1ms}]           | needs a collective of two ranks or more
            """)
    void aMistakeIsNamed(String change, String message) {
        assertThatThrownBy(() -> Sim.study(JOB, change)).hasMessageContaining(message);
    }
}
