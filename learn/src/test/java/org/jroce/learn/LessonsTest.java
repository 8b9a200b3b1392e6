package org.jroce.learn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.fault.Action;
import org.jroce.core.observe.RateStep;
import org.jroce.core.observe.TraceEvent;
import org.jroce.learn.lessons.Lessons;
import org.jroce.learn.page.LessonReport;
import org.jroce.learn.room.Decision;
import org.jroce.learn.room.History;
import org.jroce.learn.room.SourceLine;
import org.jroce.learn.room.Step;
import org.jroce.report.Field;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each lesson shows what its text says, and its thing to try has the answer that it hints at. */
@Tag("slow")
class LessonsTest {
    static List<String> names() {
        return Lessons.ALL.stream().map(Lesson::name).toList();
    }

    private static String story(List<Step> steps) {
        return steps.stream()
                .flatMap(step -> Stream.concat(
                        Stream.of(step.headline()), step.decisions().stream().map(Decision::why)))
                .collect(Collectors.joining("\n"));
    }

    private static Document page(String name) throws InterruptedException {
        return Jsoup.parse(LessonReport.offline(run(name, "")));
    }

    /** @param choices such as {@code 2=DROP delay=5us} */
    private static LessonRun run(String name, String choices) throws InterruptedException {
        Map<Integer, Action> actions = new HashMap<>();
        Map<String, String> values = new HashMap<>();
        for (String choice : StringUtils.split(choices)) {
            String[] pair = choice.split("=", 2);
            if (StringUtils.isNumeric(pair[0])) {
                actions.put(Integer.valueOf(pair[0]), Action.valueOf(pair[1]));
            } else {
                values.put(pair[0], pair[1]);
            }
        }
        Lesson lesson = Lessons.named(name);
        return lesson.run(lesson.choose(values).withActions(actions));
    }

    private static String teach(String lesson, String keys) throws Exception {
        StringWriter out = new StringWriter();
        new Tutor(Lessons.named(lesson), StudentChoices.NONE, new PrintWriter(out))
                .teach(new ArrayDeque<>(List.of(keys.split(" ")))::poll);
        return out.toString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            frame      | A sends WRITE_ONLY 100 5B; starts with 'hello'; A sends WRITE_ONLY 200 5B; WRITE 0: SUCCESS
            keys       | INIT; RTR; RTS; WRITE 0: SUCCESS; B sends NAK_ACCESS 101; REMOTE_ACCESS_ERROR
            send       | B sends RNR 100; B sends RNR 100; B posts a receive; RECEIVE 0: SUCCESS; holds 'hello'
            write      | WRITE_FIRST 100 1024B length=2500; WRITE_MIDDLE 101 1024B; WRITE_LAST 102 452B AckReq; \
            B sends ACK 102
            read       | A sends READ 100; RESPONSE_FIRST 100; RESPONSE_LAST 102; starts with 'hello'; \
            A sends WRITE_ONLY 103
            atomics    | was=0 (lost); duplicate_request; was=0; The word is 5; The word is 9
            loss       | 101 1024B (lost); B sends NAK 101; goes back to PSN 101 and will send 4 again; WRITE 0: SUCCESS
            timeout    | (lost); local_ack_timeout_err; duplicate_request; WRITE 0: SUCCESS
            transports | B sends NAK 100; RECEIVE 0: SUCCESS; UC_SEND_FIRST 200 1024B (lost); SEND 0: SUCCESS; \
            UD_SEND_ONLY 301
            cm         | A sends CM REQ; B sends CM REP; A sends CM RTU; is ESTABLISHED; WRITE 0: SUCCESS; \
            A sends CM DREQ; B sends CM DREP
            ecn        | S marks WRITE_MIDDLE 102; past the threshold of 2 KB; B sends CNP; \
            Rate 5 Gb/s after cut; WRITE 0: SUCCESS
            dcqcn      | 5 Gb/s after cut; 2.5 Gb/s after cut; after fast recovery; after additive increase; \
            after hyper increase
            pfc        | S sends PFC pause; passed XOFF; A sends WRITE_ONLY 300; S sends PFC resume; \
            A sends WRITE_ONLY 200
            ecmp       | path 2 for WRITE_FIRST 100; path 4 for WRITE_FIRST 200; path 4 for WRITE_FIRST 400; \
            took 22.24 us; path 1 for WRITE_FIRST 500; path 1 for WRITE_FIRST 800; took 34.72 us
            selective  | OFFER selective; sequence=1 (lost); expects=1 has=2; sr_overtaken; attempt=1 (resent); \
            with 1 packet sent again
            spray      | chooses path 2; chooses path 4; chooses path 1; chooses path 3; \
            took 29.17 us, with 0 packets sent again
            """)
    void itsKeyEventsComeInOrder(String name, String events) throws InterruptedException {
        assertThat(story(run(name, "").steps()))
                .containsSubsequence(events.split("; "))
                .doesNotContain("cannot go on");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            frame      | 1=MARK           | B receives WRITE_ONLY 100 5B length=5 AckReq CE; is carried out
            frame      | 1=CORRUPT        | icrc; local_ack_timeout_err; starts with 'hello'
            keys       | 4=DROP           | NAK_ACCESS 101 msn=1 (lost); RETRY_EXCEEDED
            send       | 2=DROP           | RNR 100 msn=0 (lost); local_ack_timeout_err; holds 'hello'
            write      | 2=DUPLICATE      | duplicate_request; B sends ACK 101
            read       | 3=DROP           | implied_nak_seq_err; A sends READ 101 length=1476
            loss       | 6=DROP           | NAK 101 msn=0 (lost); local_ack_timeout_err; WRITE 0: SUCCESS
            timeout    | 2=NONE 3=DROP | ACK 101 msn=1 (lost); goes back to PSN 100 and will send 2 again
            transports | 7=NONE 8=DROP | UC_SEND_LAST 201 976B (lost); SEND 0: SUCCESS; Each host makes a UD QP
            cm         | 3=DROP           | CM RTU (lost); is CONNECTING; WRITE 0: SUCCESS; is ESTABLISHED; DREP
            ecn        | 11=DROP          | CNP (lost); WRITE 0: SUCCESS; B sends CNP; Rate 5 Gb/s after cut
            pfc        | 12=DROP          | PFC resume priority 3 (lost); ends by itself; A sends WRITE_ONLY 200; \
            WRITE 0: SUCCESS
            pfc        | 8=DROP           | quanta (lost); S drops WRITE_MIDDLE; than the headroom holds; (resent)
            pfc        | delay=20us       | S sends PFC pause; S drops WRITE_MIDDLE
            write      | 2=DELAY          | 101 1024B (delayed); B receives WRITE_LAST 102; B sends NAK 101
            selective  | 17=DROP          | attempt=1 (resent) (lost); attempt=2 (resent); us, with 2 packets
            selective  | recovery=go-back-n | B sends NAK 101; with 7 packets sent again
            spray      | ports=1          | That took 5; with 0 packets sent again
            spray      | skew=10us        | sr_overtaken; (resent)
            """)
    void itsThingToTryWorks(String name, String choices, String events) throws InterruptedException {
        assertThat(story(run(name, choices).steps())).containsSubsequence(events.split("; "));
    }

    @ParameterizedTest
    @CsvSource({
        "pfc,QP A1: paused by PFC false -> true",
        "pfc,QP A1: paused by PFC true -> false",
        "transports,next PSN 200 -> 201",
        "transports,next PSN 300 -> 301"
    })
    void itShowsWhatChangedInTheQps(String name, String change) throws InterruptedException {
        assertThat(Transcript.of(run(name, ""))).contains(change);
    }

    @ParameterizedTest
    @MethodSource("names")
    void everyValueOfEveryParameterRunsToTheEndAndCanBeDrawn(String name) throws InterruptedException {
        for (LessonParameter parameter : Lessons.named(name).parameters()) {
            assertThat(parameter.values()).contains(parameter.usual());
            List<String> stories = new ArrayList<>();
            for (String value : parameter.values()) {
                LessonRun run = run(name, parameter.name() + "=" + value);
                assertThat(LessonReport.offline(run))
                        .as("%s=%s", parameter.name(), value)
                        .doesNotContain("cannot go on", "NaN");
                stories.add(Transcript.of(run));
            }
            assertThat(Set.copyOf(stories)).as(parameter.name()).hasSizeGreaterThan(1);
        }
    }

    @ParameterizedTest
    @MethodSource("names")
    void eachDecisionLeadsToItsMethodAndEachTaughtFieldIsMet(String name) throws InterruptedException {
        LessonRun run = run(name, "");
        assertThat(run.steps().stream()
                        .flatMap(step -> step.decisions().stream())
                        .flatMap(each -> each.calls().stream())
                        .distinct())
                .isNotEmpty()
                .allSatisfy(call -> {
                    SourceLine.Excerpt excerpt = call.excerpt();
                    assertThat(excerpt.lines()).endsWith("}").hasSizeLessThan(80);
                    assertThat(call.line() == 0 ? 0 : call.line() - excerpt.firstLine())
                            .isBetween(0, excerpt.lines().size() - 1);
                });
        assertThat(run.frames().stream().flatMap(sent -> sent.fields().stream()).map(Field::name))
                .containsAll(run.lesson().taughtFields());
    }

    @Test
    void aStepShowsTheLineThatDecidedIt() throws Exception {
        assertThat(teach("loss", "k b v").lines())
                .anyMatch(line -> line.matches("-> +\\d+ +nak\\(Syndrome.NAK_SEQUENCE_ERROR, expected.*"));
    }

    @Test
    void theFirstLessonShowsEveryByteAtItsOffset() throws InterruptedException {
        assertThat(Transcript.of(run("frame", ""))).contains("    0  02 00 00 00 00 0b 02 00", "42  BTH       opcode");
        Element step = page("frame").select(".step").get(1);
        assertThat(step.select(".dump span").text().replace(" ", ""))
                .isEqualTo(HexFormat.of()
                        .formatHex(run("frame", "").frames().get(0).frame().toBytes()));
        assertThat(step.select(".dump [data-offset=70]").text()).isEqualTo("68 65 6c 6c 6f");
    }

    @ParameterizedTest
    @CsvSource({
        "loss,'',7 8 9 10",
        "timeout,'',3 4",
        "atomics,'',3 4",
        "read,3=DROP,5 6 7",
        "selective,'',17",
        "cm,2=DROP,3 4 5 7",
        "write,'',''"
    })
    void justWhatIsResentLooksSo(String name, String choices, String frames) throws InterruptedException {
        assertThat(Jsoup.parse(LessonReport.offline(run(name, choices)))
                        .select(".ladder .resent")
                        .eachAttr("data-frame"))
                .containsExactly(StringUtils.split(frames));
    }

    @Test
    void theQueueThatIsDrawnIsTheSwitchsOwn() throws InterruptedException {
        Element step = page("ecn").expectFirst(".step:contains(S marks WRITE_MIDDLE 105)");
        assertThat(step.text()).contains("It leaves 5.41 KB behind it");
        assertThat(step.select(".queue i").eachAttr("title")).hasSize(5).startsWith("#7 WRITE_MIDDLE 106 1024B");
    }

    @Test
    void thePlotsFollowThePauseAndAlpha() throws InterruptedException {
        Map<String, List<History.Change>> rates = run("pfc", "").history().of(History.Measure.RATE_BPS);
        assertThat(rates.get("A2")).extracting(History.Change::value).startsWith(1e10, 0.0, 1e10);
        assertThat(rates.get("A3")).extracting(History.Change::value).containsExactly(1e10);
        assertThat(run("dcqcn", "").history().of(History.Measure.ALPHA).get("A1"))
                .extracting(History.Change::value)
                .startsWith(1.0, 15.0 / 16);
    }

    @Test
    void aHarmToALaterFrameIsKeptOnlyWhileItsNumberMeansTheSamePacket() throws InterruptedException {
        LessonRun run = run("loss", "4=DROP 7=DROP");
        assertThat(run.with(2, Action.NONE).choices().actions()).containsOnlyKeys(2, 4);
        assertThat(run.with(5, Action.MARK).choices().actions()).containsKeys(4, 5);
    }

    @ParameterizedTest
    @MethodSource("names")
    void whateverIsDoneToOnePacketItEndsAndFitsEightyColumns(String name) throws InterruptedException {
        for (int frame = 1; frame <= 6; frame++) {
            for (Harm harm : Harm.values()) {
                Action action = harm.action;
                String text = Transcript.of(run(name, frame + "=" + action));
                assertThat(text.lines()).as("%s frame %d", action, frame).allMatch(line -> line.length() <= 80);
                assertThat(text).as("%s frame %d", action, frame).doesNotContain("cannot go on");
            }
        }
    }

    @Test
    void aStepNamesWhatChangedWhyAndWhere() throws Exception {
        assertThat(teach("loss", "k b"))
                .containsSubsequence(
                        "B sends NAK 101",
                        "syndrome        60",
                        "B receives WRITE_MIDDLE 102",
                        "Responder.onRequest > onOutOfSequence",
                        "NAK sent false -> true");
    }

    @Test
    void goingBackAndLettingThePacketPassLeavesNoNak() throws Exception {
        assertThat(teach("loss", "n n n n b p k r k"))
                .containsSubsequence("Now: A sends WRITE_MIDDLE 101 1024B\n", "No NAK lies ahead", "B sends NAK 101");
    }

    @Test
    void withoutTheSecondCnpTheTargetStaysAtTheLineRate() throws Exception {
        assertThat(teach("dcqcn", "c c d" + " n".repeat(40)))
                .containsSubsequence("Now: B sends CNP (lost)", "after fast recovery, target 10 Gb/s")
                .doesNotContain("2.5 Gb/s after cut");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cm    | n n m             | its traffic class says not-ECT
            frame | n n n n n n n n m | it has no IP header
            pfc   | n n n n n n n n n m | it has no IP header
            pfc   | n n n n n n n n n x | A pause frame has no ICRC
            """)
    void harmThatWouldChangeNothingIsRefused(String lesson, String keys, String reason) throws Exception {
        assertThat(teach(lesson, keys + " l")).contains(reason).doesNotContain("Now:", "(marked CE)", "(damaged)");
    }

    @Test
    void harmingAnEarlierPacketKeepsWhatWasDoneToOneThatHasLeft() throws Exception {
        assertThat(teach("write", "n n n n d n d l"))
                .containsSubsequence("Now: A sends WRITE_MIDDLE", "101 1024B (lost) --", "102 452B AckReq (lost) --");
    }

    @Test
    void aDoubledPacketThatHasArrivedCannotBeDropped() throws Exception {
        assertThat(teach("frame", "n n u n d")).containsSubsequence("B receives WRITE_ONLY", "No packet is in flight");
    }

    @Test
    void inALessonThatSkimsHarmNeitherRepeatsNorSkipsAStep() throws Exception {
        assertThat(teach("dcqcn", "c c n n n d n n")).contains("(lost)").containsOnlyOnce("Why: Rate 4.375 Gb/s");
    }

    @Test
    void theThingToTryCanBeReadAgain() throws Exception {
        assertThat(teach("loss", "n t")).containsSubsequence("Step 1 of", "Try: Drop the NAK too");
    }

    @Test
    void aTimeoutIsAStepOfItsOwn() throws Exception {
        assertThat(teach("timeout", "n n n n n n"))
                .containsSubsequence("A's timer runs out", "next PSN 102 -> 100", "Step 6", "A sends WRITE_FIRST 100");
    }

    @Test
    void aStepSaysWhatBecomesOfAPacketThatIsNotCarriedOut() throws InterruptedException {
        assertThat(story(run("write", "2=DUPLICATE").steps())).contains("memory is left as it is");
        assertThat(story(run("read", "3=DROP").steps()))
                .contains("A packet before it is missing, so it is dropped too. That counts as early_response.");
    }

    @Test
    void aStateThatTwoQpsEnterIsExplainedOnce() throws InterruptedException {
        assertThat(story(run("keys", "").steps())).containsOnlyOnce("In INIT a QP takes receive requests");
    }

    @Test
    void aDoubledAtomicIsAnsweredTwiceAndAddedOnce() throws Exception {
        assertThat(teach("atomics", "n n u n n p" + " n".repeat(8)))
                .containsSubsequence(
                        "(doubled)",
                        "A receives ATOMIC_ACK 100 msn=1 was=0",
                        "A receives ATOMIC_ACK 100 msn=1 was=0",
                        "The word is 5");
    }

    @Test
    void onceAlphaHasFadedACutIsFarLessThanHalf() throws InterruptedException {
        List<Double> kept = run("dcqcn", "").steps().stream()
                .flatMap(step -> step.decisions().stream())
                .flatMap(decision ->
                        decision.event() instanceof TraceEvent.RateChanged change && change.step() == RateStep.CUT
                                ? Stream.of(change.rateBps() / change.targetBps())
                                : Stream.empty())
                .toList();
        assertThat(kept).startsWith(0.5, 0.5);
        assertThat(kept.get(2)).isBetween(0.7, 0.9);
    }

    @Test
    void aLessonThatSkimsStillShowsTheNakOfALoss() throws Exception {
        assertThat(teach("dcqcn", "n n d k n")).containsSubsequence("B sends NAK 1", "It goes back to PSN 1");
    }

    @Test
    void aLadderSaysWhereItLeavesPacketsOut() throws InterruptedException {
        assertThat(Transcript.ladder(run("dcqcn", "").steps()))
                .containsSubsequence("(marked CE at S)", " not shown", "CNP");
        assertThat(page("dcqcn").select(".ladder").text()).contains("\u22ee");
        assertThat(page("loss").select(".ladder").text()).doesNotContain("\u22ee");
    }

    @Test
    void onThePageALostPacketStopsShort() throws InterruptedException {
        Document page = page("loss");
        assertThat(page.select(".ladder .lost").eachAttr("data-frame")).containsExactly("2");
    }

    @Test
    void thePageUnfoldsOnlyTheQpThatChanged() throws InterruptedException {
        assertThat(page("ecmp")
                        .select(".step:contains(B receives WRITE_FIRST 800) .state [open] summary")
                        .eachText())
                .containsExactly("QP B8");
    }
}
