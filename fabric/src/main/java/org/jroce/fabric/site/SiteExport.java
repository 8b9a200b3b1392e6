package org.jroce.fabric.site;

import java.util.List;
import org.jroce.fabric.document.Entry;

/** A scenario's settings in the forms that a SONiC switch and an mlx5 NIC take. It only makes text. */
public final class SiteExport {
    private final Caveats caveats = new Caveats();
    private final String json;
    private final String commands;

    /** @param like the operator's own files, for the names of their ports and profiles. There may be none */
    public SiteExport(Entry scenario, SiteFiles like) {
        RunSettings run = RunSettings.of(scenario, caveats);
        this.json = new SonicExport(like.sonic, caveats).json(run);
        this.commands = new NicExport(run, caveats).script();
    }

    /** What could not be expressed, or only roughly. */
    public List<String> caveats() {
        return caveats.lines();
    }

    /** For {@code config load}. */
    public String sonicJson() {
        return json;
    }

    public String nicScript() {
        return "#!/bin/sh\n" + heading() + commands;
    }

    /** Both parts, to read or to import. */
    public String text() {
        return heading() + "\n# For each SONiC switch: config load FILE\n" + json + "\n" + commands;
    }

    private String heading() {
        return "# Made by 'jroce sim --export'. Read it before you apply it.\n" + caveats.asComments();
    }
}
