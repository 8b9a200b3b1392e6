package org.jroce.cli;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/**
 * perftest's other flags. They are known, so that a stock command line is either run or told exactly what to drop. In
 * these lists a flag's spellings are joined by commas, and "=" says that it takes a value.
 */
final class ForeignFlags implements IModelTransformer {
    /** They tune hardware or a driver that is not here, and do not change the test. */
    static final List<String> IGNORED = words("""
            -F,--CPU-freq -i,--ib-port= -x,--gid-index= -X,--vector= --ipv6-addr --force-link= --mr_per_qp --odp
            --use_hugepages --use_old_post_send --disable_pcie_relaxed --perform_warm_up --no_lock --cqe_poll=
            --disable_dynamic_polling --no_enhanced_reorder --disable_numa --recv_post_list= --rate_limit_type=""");

    static final List<String> REFUSED = words("""
            -g,--mcg -M,--MGID= -O,--dualport -C,--report-cycles -w,--limit_bw= -y,--limit_msgrate=
            -W,--report-counters= --report-both --report-per-port --reversed --cpu_util --pkey_index= --dlid=
            --flow_label= --latency_gap= --typical_pkt_size= --dont_xchg_versions --payload_file_path= --mmap=
            --mmap-offset= --wait_destroy= --send_with_imm --unsolicited_write --connectionless --use-null-mr --use_ooo
            --congest_type= --aes_xts --sig_offload --data_validation --log_dci_streams= --log_active_dci_streams=
            --pin_cores= --numa_node= --use_cuda= --use_cuda_bus_id= --use_cuda_dmabuf --use_rocm= --use_neuron=
            --use_hl= --use_mlu= --use_opencl=""");

    private static final Map<String, String> INSTEAD = Map.of(
            "--data_validation", "--verify checks the data between two jroces",
            "--flow_label", "--udp_sport chooses among paths",
            "--report-counters", "--counters prints them all",
            "--latency_gap", "--rate_limit sets the load of a latency test",
            "--pin_cores", "use taskset");

    @Override
    public CommandSpec transform(CommandSpec command) {
        for (String flag : Stream.concat(IGNORED.stream(), REFUSED.stream()).toList()) {
            command.addOption(OptionSpec.builder(namesOf(flag).toArray(String[]::new))
                    .type(flag.endsWith("=") ? String.class : boolean.class)
                    .hidden(true)
                    .build());
        }
        return command;
    }

    static void refuseUnsupported(ParseResult parsed) {
        for (String flag : REFUSED) {
            List<String> names = namesOf(flag);
            String instead = INSTEAD.get(names.get(names.size() - 1));
            Flags.require(
                    !parsed.hasMatchedOption(names.get(0)),
                    "perftest's " + String.join(" or ", names) + " is not supported"
                            + (instead == null ? "" : "; " + instead));
        }
        // The other two kinds give the same rate by other means. This one reads it in other units.
        Flags.require(
                !parsed.matchedOptionValue("--rate_limit_type", "").equalsIgnoreCase("PP"),
                "perftest's --rate_limit_type=PP is not supported; --rate_limit alone spreads the packets evenly");
    }

    static List<String> namesOf(String flag) {
        return List.of(flag.replace("=", "").split(",", -1));
    }

    private static List<String> words(String text) {
        return List.of(text.split("\\s+", -1));
    }
}
