package org.jroce.perf.run;

import java.util.function.Consumer;
import org.jroce.perf.DropReport;
import org.jroce.perf.TransportWarnings;
import org.jroce.perf.control.CmControlListener;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.report.Notices;
import org.jroce.perf.report.Reporting;
import org.jroce.perf.report.Results;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Session} with one peer, and reports it however it ends. Several threads may do so at once. */
record TestRunner(Plan plan, TestDevices devices, Reporting reporting, MemoryBudget memory, boolean injectsFaults) {
    /** @param onResults is shown the results before the test begins */
    void run(
            TestDevice device,
            ControlChannel channel,
            @Nullable CmControlListener listener,
            Notices notices,
            Consumer<Results> onResults)
            throws InterruptedException {
        Console console = notices.console();
        TestCounters counters = new TestCounters(device);
        Results results = new Results(plan, reporting, counters::read, notices);
        onResults.accept(results);
        String error = "interrupted";
        try (MemoryBudget.Reservation reservation = memory.newReservation()) {
            new Session(plan, device, counters, reservation, channel, listener, results, console).run();
            error = null;
        } catch (RuntimeException e) {
            error = String.valueOf(e.getMessage());
            throw e;
        } finally {
            Tally.Outcome failure = channel.wasRefused() ? Tally.Outcome.REFUSED : Tally.Outcome.FAILED;
            reporting.tally().count(error == null ? Tally.Outcome.PASSED : failure);
            devices.printNewWarnings(device, console);
            if (injectsFaults && results.hasStarted()) {
                DropReport.unusedFaultsWarning(counters.read()).ifPresent(console::notice);
            }
            if (results.hasStarted()) {
                TransportWarnings.of(counters.read()).forEach(console::notice);
            }
            results.finish(error);
            device.onTestEnd();
        }
    }
}
