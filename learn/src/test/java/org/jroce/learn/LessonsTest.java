package org.jroce.learn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.fault.Action;
import org.jroce.core.observe.RateStep;
import org.jroce.core.observe.TraceEvent;
import org.jroce.learn.lessons.Lessons;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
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
        Lesson lesson = Lessons.named(name);
        return Jsoup.parse(LessonReport.of(lesson, lesson.run(Map.of())));
    }

    private static String teach(String lesson, String keys) throws Exception {
        StringWriter out = new StringWriter();
        new Tutor(Lessons.named(lesson), new PrintWriter(out))
                .teach(new BufferedReader(new StringReader(keys.replace(' ', '\n'))));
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
            loss       | 101 1024B (lost); B sends NAK 101; goes back to PSN 101 and sends 4 again; WRITE 0: SUCCESS
            timeout    | (lost); local_ack_timeout_err; duplicate_request; WRITE 0: SUCCESS
            transports | B sends NAK 100; RECEIVE 0: SUCCESS; UC_SEND_FIRST 200 1024B (lost); SEND 0: SUCCESS; \
            UD_SEND_ONLY 301
            cm         | A sends CM REQ; B sends CM REP; A sends CM RTU; is ESTABLISHED; WRITE 0: SUCCESS; \
            A sends CM DREQ; B sends CM DREP
            ecn        | (marked CE); B sends CNP; Rate 5 Gb/s after cut; WRITE 0: SUCCESS
            dcqcn      | 5 Gb/s after cut; 2.5 Gb/s after cut; after fast recovery; after additive increase; \
            after hyper increase
            pfc        | B sends PFC pause; A sends WRITE_ONLY 300; B sends PFC resume; A sends WRITE_FIRST 100; \
            A sends WRITE_ONLY 200
            ecmp       | 100 8B length=8 AckReq (path 2); AckReq (path 4); 500 8B length=8 AckReq (path 1); \
            800 8B length=8 AckReq (path 1)
            """)
    void itsKeyEventsComeInOrder(String name, String events) throws InterruptedException {
        assertThat(story(Lessons.named(name).run(Map.of())))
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
            timeout    | 2=NONE 3=DROP | ACK 101 msn=1 (lost); goes back to PSN 100 and sends 2 again
            transports | 7=NONE 8=DROP | UC_SEND_LAST 201 976B (lost); SEND 0: SUCCESS; Each host makes a UD QP
            cm         | 3=DROP           | CM RTU (lost); is CONNECTING; WRITE 0: SUCCESS; is ESTABLISHED; DREP
            ecn        | 2=MARK           | B sends CNP; B sends CNP
            pfc        | 5=DROP           | PFC resume priority 3 (lost); A sends WRITE_FIRST 100
            """)
    void itsThingToTryWorks(String name, String choices, String events) throws InterruptedException {
        Map<Integer, Action> actions = Stream.of(choices.split(" "))
                .map(choice -> choice.split("="))
                .collect(Collectors.toMap(choice -> Integer.valueOf(choice[0]), choice -> Action.valueOf(choice[1])));
        assertThat(story(Lessons.named(name).run(actions))).containsSubsequence(events.split("; "));
    }

    @ParameterizedTest
    @CsvSource({
        "pfc,QP A1: paused by PFC false -> true",
        "pfc,QP A1: paused by PFC true -> false",
        "transports,next PSN 200 -> 201",
        "transports,next PSN 300 -> 301"
    })
    void itShowsWhatChangedInTheQps(String name, String change) throws InterruptedException {
        Lesson lesson = Lessons.named(name);
        assertThat(Transcript.of(lesson, lesson.run(Map.of()))).contains(change);
    }

    @ParameterizedTest
    @MethodSource("names")
    void whateverIsDoneToOnePacketItEndsAndFitsEightyColumns(String name) throws InterruptedException {
        Lesson lesson = Lessons.named(name);
        for (int frame = 1; frame <= 6; frame++) {
            for (Action action : List.of(Action.NONE, Action.DROP, Action.DUPLICATE, Action.MARK, Action.CORRUPT)) {
                String text = Transcript.of(lesson, lesson.run(Map.of(frame, action)));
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
            pfc   | n n m             | it has no IP header
            pfc   | n n x             | A pause frame has no ICRC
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
        assertThat(teach("dcqcn", "c c n n d n")).contains("(lost)").containsOnlyOnce("Why: Rate 3.75 Gb/s");
        assertThat(teach("dcqcn", "n n p n")).containsSubsequence("Now:", "A sends WRITE_MIDDLE 119 1024B (marked CE)");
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
        assertThat(story(Lessons.named("write").run(Map.of(2, Action.DUPLICATE))))
                .contains("memory is left as it is");
        assertThat(story(Lessons.named("read").run(Map.of(3, Action.DROP))))
                .contains("A packet before it is missing, so it is dropped too. That counts as early_response.");
    }

    @Test
    void aStateThatTwoQpsEnterIsExplainedOnce() throws InterruptedException {
        assertThat(story(Lessons.named("keys").run(Map.of()))).containsOnlyOnce("In INIT a QP takes receive requests");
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
        List<Double> kept = Lessons.named("dcqcn").run(Map.of()).stream()
                .flatMap(step -> step.decisions().stream())
                .flatMap(decision ->
                        decision.event() instanceof TraceEvent.RateChanged change && change.step() == RateStep.CUT
                                ? Stream.of(change.rateBps() / change.targetBps())
                                : Stream.empty())
                .toList();
        assertThat(kept).hasSize(3).startsWith(0.5, 0.5);
        assertThat(kept.get(2)).isBetween(0.7, 0.9);
    }

    @Test
    void aLessonThatSkimsStillShowsTheNakOfALoss() throws Exception {
        assertThat(teach("dcqcn", "n n d k n")).containsSubsequence("B sends NAK 100", "It goes back to PSN 100");
    }

    @Test
    void aLadderSaysWhereItLeavesPacketsOut() throws InterruptedException {
        assertThat(Transcript.ladder(Lessons.named("dcqcn").run(Map.of())))
                .containsSubsequence("WRITE_FIRST", " 3 not shown", "CNP");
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
                        .select(".step:contains(B receives WRITE_ONLY 800) details[open] summary")
                        .eachText())
                .containsExactly("QP B8");
    }
}
