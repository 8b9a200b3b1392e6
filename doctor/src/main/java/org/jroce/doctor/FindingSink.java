package org.jroce.doctor;

import java.util.List;

/** Receives each finding as soon as the doctor has made it. */
@FunctionalInterface
public interface FindingSink {
    void add(DoctorFinding finding);

    default void ok(String check, String text) {
        add(new DoctorFinding(check, DoctorFinding.Grade.OK, text, List.of()));
    }

    default void note(String check, String text) {
        add(new DoctorFinding(check, DoctorFinding.Grade.NOTE, text, List.of()));
    }

    default void warn(String check, String text, String... fixes) {
        add(new DoctorFinding(check, DoctorFinding.Grade.WARN, text, List.of(fixes)));
    }

    default void fail(String check, String text, String... fixes) {
        add(new DoctorFinding(check, DoctorFinding.Grade.FAIL, text, List.of(fixes)));
    }
}
