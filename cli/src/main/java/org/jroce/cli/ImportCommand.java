package org.jroce.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.review.Review;
import org.jroce.fabric.site.SiteFiles;
import org.jroce.fabric.site.SiteImport;
import org.jroce.report.Console;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code jroce import}. */
@Command(name = "import", description = "Turn a SONiC switch's and an mlx5 NIC's settings into a scenario's sections.")
final class ImportCommand extends Subcommand {
    @Parameters(
            paramLabel = "FILE",
            arity = "1..*",
            description = "SONiC's config_db.json or parts of it, the output of 'mlnx_qos -i IF', or a list of mlx5's"
                    + " DCQCN parameters. A later file wins. - is standard input.")
    private List<Path> files = new ArrayList<>();

    @Override
    public Integer call() {
        Console console = console();
        SiteImport site = new SiteImport(SiteFiles.read(files));
        console.out().print(site.yaml());
        console.out().flush();
        site.caveats().forEach(console::notice);
        try {
            Review.of(site.trial()).forEach(finding -> console.notice("review: " + finding.text()));
        } catch (ScenarioError e) {
            console.notice("review: these settings do not run as they are: " + e.getMessage());
        }
        return 0;
    }
}
