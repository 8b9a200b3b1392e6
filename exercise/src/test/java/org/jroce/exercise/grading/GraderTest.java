package org.jroce.exercise.grading;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.jroce.exercise.Exercise;
import org.jroce.exercise.parts.Exercises;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.parser.Parser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each exercise with a right solution, with its skeleton, and with the mistakes that students make. */
@Tag("slow")
class GraderTest {
    @TempDir
    Path folder;

    static List<String> names() {
        return Exercises.ALL.stream().map(Exercise::name).toList();
    }

    private static String solutionOf(String name) {
        return new String(Exercise.read("/solutions/" + name + ".txt"), UTF_8);
    }

    private static String changed(String name, String right, String wrong) {
        assertThat(solutionOf(name)).containsOnlyOnce(right);
        return solutionOf(name).replace(right, wrong);
    }

    private FolderGrade grade(String name, String source, String... only) throws Exception {
        Files.writeString(folder.resolve(Exercises.named(name).fileName()), source);
        return gradeFolder(only);
    }

    private FolderGrade gradeFolder(String... only) throws InterruptedException {
        Exercise exercise = Exercises.in(folder);
        List<String> all =
                exercise.tests().stream().map(Exercise.GradedTest::name).toList();
        return new Grader(exercise, Duration.ofMinutes(5))
                .grade(folder, only.length == 0 ? all : List.of(only), grade -> {});
    }

    private static TestScore scoreOf(FolderGrade grade, String test) {
        return grade.tests().stream()
                .filter(each -> each.name().equals(test))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @MethodSource("names")
    void aRightSolutionGetsFullMarks(String name) throws Exception {
        FolderGrade grade = grade(name, solutionOf(name));
        assertThat(grade.fullMarks()).as(grade.toText(false)).isTrue();
        assertThat(grade.contestScore() != null).isEqualTo(name.equals("contest"));
        assertThat(grade.toText(true).lines()).allMatch(line -> line.length() <= 80);
    }

    @ParameterizedTest
    @MethodSource("names")
    void theSkeletonCompilesAndGetsNothing(String name) throws Exception {
        Handout.write(Exercises.named(name), folder);
        FolderGrade grade = gradeFolder();
        assertThat(grade.error()).isNull();
        assertThat(grade.tests()).extracting(TestScore::status).containsOnly("failed");
        assertThat(grade.tests())
                .allMatch(test -> name.equals("contest") || test.seen().endsWith("is not written yet."));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            icrc ~ 1, 8, 10, 11 ~ 1, 10, 11 ~ write ~ 2 ~ depends on byte 8, which is in the field 'TTL' of IPv4
            icrc ~ 1, 8, 10, 11 ~ 1, 4, 5, 8, 10, 11 ~ write ~ 1 ~ ignores byte 4, which is in the field 'ID'
            icrc ~ , udp + 8 + 4 ~ '' ~ write ~ 2 ~ 'congestion' of BTH
            icrc ~ = (byte) 0xFF ~ = 0 ~ write ~ 2 ~ counts those fields as zeros
            icrc ~ {-1, -1, -1, -1, -1, -1, -1, -1} ~ {} ~ write ~ 3 ~ nothing before the packet
            icrc ~ (int) crc.getValue() ~ Integer.reverseBytes((int) crc.getValue()) ~ write ~ 4 ~ bytes are swapped
            icrc ~ packet[0] |= 0x0F; ~ '' ~ ipv6 ~ 2 ~ depends on byte 0
            psn ~ Math.floorMod(psn + packets, 1 << 24) ~ psn + packets ~ wrap ~ 1 ~ gave 16777218, and not 2
            psn ~ Math.floorMod(psn + packets, 1 << 24) ~ (psn + packets) % (1 << 24) ~ loss-at-wrap ~ 1 ~ gave -1
            psn ~ ahead < 1 << 23 ? ahead : ahead - (1 << 24) ~ to - from ~ wrap ~ 2 ~ distance(
            psn ~ ahead < 1 << 23 ~ ahead <= 1 << 23 ~ wrap ~ 2 ~ and not -8388608
            psn ~ messageBytes + pathMtuBytes - 1 ~ messageBytes + pathMtuBytes ~ whole-packets ~ 3 ~ gave 2 packets
            psn ~ Math.max(1, ~ Math.max(0, ~ empty ~ 3 ~ gave 0 packets
            psn ~ count == 1 ? PlaceInMessage.ONLY : ~ '' ~ one-packet ~ 4 ~ should have the place ONLY
            psn ~ (4 - bytes % 4) % 4 ~ 4 - bytes % 4 ~ one-packet ~ 5 ~ should have a pad of 0
            psn ~ % 4, isLast ~ % 4, false ~ one-packet ~ 6 ~ AckReq set
            responder ~ (request.psn() - expected) << 8 >> 8 ~ request.psn() - expected ~ gap-at-wrap ~ 4 ~ ack(
            responder ~ if (ahead < 0) { ~ if (ahead < 0) { request.execute(); ~ lost-ack ~ 1 ~ You called execute()
            responder ~ request.ack(expected, msn) ~ request.ack(expected + 1, msn) ~ in-order ~ 2 ~ ack(103, 1)
            responder ~ request.endsMessage() ? 1 : 0 ~ 1 ~ in-order ~ 3 ~ The MSN is 1
            responder ~ nak(kind, expected, ~ nak(kind, request.psn(), ~ loss ~ 4 ~ nak(SEQUENCE_ERROR, 102, 0)
            responder ~ nakSent = false; ~ '' ~ two-losses ~ 4 ~ You called nothing
            responder ~ if (!nakSent) ~ if (true) ~ loss ~ 5 ~ got WRITE_MIDDLE 103
            responder ~ request.ack((expected - 1) & 0xFFFFFF, msn); ~ '' ~ lost-ack ~ 6 ~ got WRITE_LAST 102
            responder ~ NakKind.RECEIVER_NOT_READY ~ NakKind.SEQUENCE_ERROR ~ not-ready ~ 7 ~ SEND
            responder ~ if (request.ackRequest()) ~ if (request.endsMessage()) ~ long-message ~ 2 ~ called execute
            responder ~ request.endsMessage() ? ~ request.ackRequest() ? ~ long-message ~ 3 ~ The MSN is 0
            responder ~ (expected - 1) & 0xFFFFFF ~ expected - 1 ~ wrap ~ 6 ~ ack(-1, 1)
            responder ~ if (ahead < 0) { ~ if (ahead < 0) { nakSent = false; ~ duplicates-in-gap ~ 5 ~ called nak(
            responder ~ if (ahead < 0) { ~ if (ahead < 0 || ahead > 32) { ~ far-ahead ~ 5 ~ called ack(
            go-back-n ~ (firstPsn + number) & 0xFFFFFF ~ firstPsn + number ~ wrap ~ 1 ~ gave 16777216, and not 0
            go-back-n ~ >= WINDOW_PACKETS ~ > WINDOW_PACKETS ~ window ~ 2 ~ gave 108, and not NONE
            go-back-n ~ acknowledgeBefore(numberOf(psn)); ~ '' ~ nak ~ 3 ~ not released is 100, and not 101
            go-back-n ~ next = Math.max(next, unacked); ~ '' ~ lost-ack ~ 3 ~ and not NONE
            go-back-n ~ numberOf(psn) >= unacked && ~ '' ~ stale ~ 4 ~ After onNak(101)
            go-back-n ~ next = unacked; ~ nic.startTimer(); ~ lost-tail ~ 5 ~ After onTimeout()
            go-back-n ~ if (next == unacked) ~ if (true) ~ steady-posts ~ 6 ~ due at 130 us, and not at 100 us
            go-back-n ~ nic.startTimer(); // There was progress. ~ '' ~ window ~ 6 ~ the timer is due at 100 us
            go-back-n ~ nic.stopTimer(); ~ '' ~ no-loss ~ 6 ~ the timer still runs
            go-back-n ~ acknowledgeBefore(int number) { ~ acknowledgeBefore(int number) { final int RETRIES = retries; \
            ~ many-losses ~ 7 ~ gave up with retries left
            go-back-n ~ retries-- == 0 ~ --retries == 0 ~ dead-peer ~ 7 ~ gave up with retries left
            go-back-n ~ acknowledgeBefore(numberOf(psn)); ~ acknowledgeBefore(numberOf(psn)); retries = RETRIES; \
            ~ nak-too-many ~ 7 ~ did not give up
            go-back-n ~ onAck(int psn) { ~ onAck(int psn) { if (unacked < fresh) nic.startTimer(); \
            ~ stray-answers ~ 6 ~ After onAck(100)
            go-back-n ~ && numberOf(psn) < fresh ~ '' ~ stray-answers ~ 4 ~ After onAck(102)
            dcqcn ~ Set.of(Signal.CNP) ~ Set.of(Signal.ACK) ~ cut ~ 1 ~ signals() gave [ACK]
            dcqcn ~ onTime(nowNs); ~ '' ~ idle ~ 3 ~ after cut
            dcqcn ~ alpha = (1 - G) * alpha + G; ~ '' ~ alpha ~ 3 ~ after cut
            dcqcn ~ rate : lineRateBps ~ rate : 1e9 ~ cut ~ 1 ~ No CNP had come
            dcqcn ~ Math.max(MIN_RATE_BPS, rate * (1 - alpha / 2)) ~ rate * 0.02 ~ cut ~ 2 ~ 200 Mb/s, and not 5 Gb/s
            dcqcn ~ rate * (1 - alpha / 2) ~ rate ~ cut ~ 2 ~ 10 Gb/s, and not 5 Gb/s
            dcqcn ~ rate * (1 - alpha / 2) ~ Double.NaN ~ cut ~ 2 ~ it was NaN
            dcqcn ~ alpha *= 1 - G; ~ '' ~ alpha ~ 3 ~ after cut
            dcqcn ~ rate = (rate + target) / 2 ~ rate = target ~ fast-recovery ~ 4 ~ and not 3.75 Gb/s
            dcqcn ~ target += ADDITIVE_BPS; ~ '' ~ additive-increase ~ 5 ~ after additive increase
            dcqcn ~ past * HYPER_BPS ~ ADDITIVE_BPS ~ hyper-increase ~ 6 ~ after hyper increase
            dcqcn ~ Math.max(MIN_RATE_BPS, ~ Math.max(0, ~ floor ~ 7 ~ and not 500 Mb/s
            dcqcn ~ rate < 0.999 * lineRateBps ~ true ~ afresh ~ 7 ~ and not 5 Gb/s
            contest ~ 0.5 * packetBytes ~ 0 * packetBytes ~ alone ~ 1 ~ --case alone --plugin
            contest ~ setup.bdpBytes() / 4 ~ 100 * setup.bdpBytes() ~ lossy ~ 1 ~ --case lossy
            contest ~ 0.5 * packetBytes * ack.bytes() / windowBytes ~ 0.1 * ack.bytes() ~ latecomers ~ 2 ~ fairness 0.
            contest ~ 1.5 * setup.baseRttNs() ~ 10 * setup.baseRttNs() ~ incast ~ 3 ~ Gb/s
            """)
    void aMistakeBreaksItsRule(String name, String right, String wrong, String test, int rule, String seen)
            throws Exception {
        FolderGrade grade = grade(name, changed(name, right, wrong), test);
        assertThat(grade.error()).isNull();
        assertThat(scoreOf(grade, test).rule()).startsWith(rule + ". ");
        assertThat(scoreOf(grade, test).seen()).contains(seen);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            psn ~ % 4, isLast ~ % 4, true
            responder ~ if (request.ackRequest()) ~ if (true)
            responder ~ request.ack((expected - 1) & 0xFFFFFF, msn); ~ \
            if (request.ackRequest()) request.ack(request.psn(), msn);
            go-back-n ~ posted += packets; ~ if (posted == unacked) nic.startTimer(); posted += packets;
            go-back-n ~ next = unacked; ~ next = unacked; nic.startTimer();
            dcqcn ~ rate : lineRateBps ~ (float) rate : Double.POSITIVE_INFINITY
            dcqcn ~ rateDueNs <= nowNs ~ rateDueNs < nowNs
            """)
    void anotherWayOfKeepingTheRulesGetsFullMarksToo(String name, String one, String other) throws Exception {
        FolderGrade grade = grade(name, changed(name, one, other));
        assertThat(grade.fullMarks()).as(grade.toText(false)).isTrue();
    }

    @Test
    void theLadderEndsWithTheFirstWrongPacket() throws Exception {
        FolderGrade grade = grade("responder", changed("responder", "if (!nakSent)", "if (true)"));
        List<String> ladder = scoreOf(grade, "loss").ladder();
        assertThat(ladder)
                .filteredOn(line -> line.contains("NAK 101"))
                .hasSize(2)
                .endsWith(ladder.get(ladder.size() - 1));
        assertThat(grade.score()).isBetween(1, grade.maxScore() - 1);
        assertThat(grade.toText(false))
                .containsSubsequence("FAILED  loss", "101 1024B (lost)", "Seen: At ", "Rule: 5. ");
    }

    @Test
    void anExceptionNamesTheStudentsLineAndStaysTextInTheXml() throws Exception {
        String thrower = "if (isIpv6) throw new Error(\"<b>\\0\\33[2J]]>\"); if (isIpv6) {";
        FolderGrade grade = grade("icrc", changed("icrc", "if (isIpv6) {", thrower));
        Document xml = Jsoup.parse(grade.toJunitXml(), Parser.xmlParser());
        assertThat(xml.select("testsuite[tests=6][failures=2][errors=0] failure")
                        .eachText())
                .hasSize(2)
                .allMatch(text -> text.contains("MyIcrc.icrc (MyIcrc.java:9) threw java.lang.Error: <b>??[2J]]>"));
    }

    @Test
    void codeThatDoesNotCompileGetsNothingAndTheCompilersWords() throws Exception {
        FolderGrade grade = grade("icrc", changed("icrc", "int udp", "it udp"));
        assertThat(grade.score()).isZero();
        assertThat(grade.error()).contains("does not compile", "MyIcrc.java:8: cannot find symbol");
        assertThat(grade.toJunitXml()).contains("errors=\"6\"");
    }

    @Test
    void aSolutionMayBeSavedAsEditorsDoAndHaveHelpers() throws Exception {
        Files.writeString(folder.resolve("Offsets.java"), "package lab; class Offsets { static int ipv4 = 20; }");
        Files.writeString(folder.resolve("._MyIcrc.java"), "\0\5");
        String source = "\ufeffpackage lab; // \u00e9\n" + changed("icrc", ": 20", ": Offsets.ipv4");
        assertThat(grade("icrc", source.replace("\n", "\r\n")).fullMarks()).isTrue();

        Files.writeString(folder.resolve("MyIcrc.java"), source.substring(1), ISO_8859_1);
        assertThat(gradeFolder().error()).contains("MyIcrc.java: it is not UTF-8 text");
    }

    @Test
    void aStudentsAssertionsAreOn() throws Exception {
        FolderGrade grade = grade("icrc", changed("icrc", "CRC32 crc", "assert udp == 0; CRC32 crc"), "write");
        assertThat(scoreOf(grade, "write").seen()).contains("threw java.lang.AssertionError");
    }

    @Test
    void theContestSaysThatItTakesOneFile() throws Exception {
        Files.writeString(folder.resolve("Tuning.java"), "class Tuning { static double rtts = 1.5; }");
        assertThat(grade("contest", changed("contest", "1.5", "Tuning.rtts")).error())
                .contains("must hold all your code");
    }

    @Test
    void startingAgainReplacesNothing() throws IOException {
        Path work = Files.writeString(folder.resolve("MyIcrc.java"), "my work");
        assertThatThrownBy(() -> Handout.write(Exercises.named("1"), folder)).hasMessageContaining("is there already");
        assertThat(work).hasContent("my work");
        assertThat(folder.resolve("TASK.md")).doesNotExist();
    }

    @Test
    void onlyTheEndOfWhatIsPrintedIsKept() {
        PrintedText printed = new PrintedText();
        IntStream.range(0, 10_000).forEach(new PrintStream(printed, true, UTF_8)::println);
        assertThat(printed.take()).startsWith("...").endsWith("9998\n9999\n").hasSize(4003);
        assertThat(printed.take()).isEmpty();
    }
}
