package org.jroce.learn.page;

import org.jroce.learn.Lesson;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.lessons.Lessons;
import org.jroce.report.Page;
import org.jsoup.nodes.Element;

/** The server's first page, which lists the lessons. */
final class LessonIndex {
    private LessonIndex() {}

    static String page() {
        Page page = new Page("Lessons on RoCE", "lesson");
        page.body()
                .appendElement("p")
                .text("Each lesson runs jroce's own protocol code in virtual time. Step through it, click a packet to"
                        + " drop, delay or mark it, and see what follows.");
        return withList(page);
    }

    static String withError(String reason) {
        Page page = new Page("Lessons on RoCE", "lesson");
        page.body()
                .appendElement("ul")
                .addClass("findings")
                .appendElement("li")
                .attr("role", "alert")
                .text(reason + ".");
        return withList(page);
    }

    private static String withList(Page page) {
        Element list = page.body().appendElement("ol").addClass("lessons");
        for (Lesson lesson : Lessons.ALL) {
            list.appendElement("li")
                    .appendElement("a")
                    .attr("href", LessonLink.of(lesson, StudentChoices.NONE))
                    .text(lesson.title());
        }
        return page.toHtml();
    }
}
