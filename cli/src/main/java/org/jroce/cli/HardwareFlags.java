package org.jroce.cli;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/**
 * The flags of perftest that do nothing here, and those that need hardware. In these lists a flag's spellings are
 * joined by commas, and "=" says that it takes a value.
 */
final class HardwareFlags implements IModelTransformer {
    /** These tune a card, its driver or its bus, and do not change the test. The last line is from older releases. */
    private static final String FOR_A_DRIVER = """
            -F,--CPU-freq -X,--vector= --force-link= --mr_per_qp --odp --use_hugepages --use_old_post_send
            --disable_pcie_relaxed --perform_warm_up --no_lock --cqe_poll= --disable_dynamic_polling --disable_numa
            --recv_post_list= --rate_limit_type= --typical_pkt_size= --tph_mem= --cpu_id= --ph=
            --use_exp --use_res_domain --verb_type= --inline_recv= --no_ddp""";

    /**
     * These select among things that jroce has only one of: an interface is one port with one partition and no LIDs,
     * and its address gives the GID. -M needs -g, and every supported perftest exchanges versions.
     */
    private static final String FIXED_IN_JROCE =
            "-i,--ib-port= -x,--gid-index= --pkey_index= --dlid= -M,--MGID= --dont_xchg_versions";

    /** These are for the raw Ethernet programs. perftest's own RDMA tests ignore them too. */
    private static final String FOR_RAW_ETHERNET = """
            -B,--source_mac= -E,--dest_mac= -J,--dest_ip= -j= -K,--dest_port= -k,--source_port= -Y,--ethertype=
            -Z,--server -P,--client -v,--mac_fwd -G,--use_rss --remote_mac= --local_mac= --remote_ip= --local_ip=
            --remote_port= --local_port= --tcp --raw_ipv6 --promiscuous --sniffer --raw_mcast --flows= --flows_burst=
            --reply_every= --vlan_en --vlan_pcp=""";

    /** The flags that are refused, by the hardware that they need. */
    private static final Map<String, String> REFUSED = Map.of(
            "a GPU or another accelerator", """
            --use_cuda= --use_cuda_bus_id= --use_cuda_dmabuf --use_cuda_pcie_mapping --use_data_direct --cuda_mem_type=
            --use_musa= --use_musa_bus_id= --use_musa_dmabuf --use_musa_pcie_mapping --use_rocm= --use_rocm_dmabuf
            --use_neuron= --use_neuron_dmabuf --use_hl= --use_mlu= --use_mlu_dmabuf --use_opencl= --opencl_platform_id=
            --gpu_touch=""",
            "a card with memory of its own", "--use_ib_dm_dmabuf=",
            "a card that encrypts", """
            --aes_xts --encrypt_on_tx --sig_before --aes_block_size= --kek_path= --credentials_path=
            --data_enc_keys_number= --data_enc_key_app_path=""",
            "a card with signature offload", "--sig_offload",
            "a card with the DC transport", "--log_dci_streams= --log_active_dci_streams=",
            "a card with the SRD transport", "--unsolicited_write",
            "a card that places packets out of order", "--use_ooo",
            "a card with two ports", "-O,--dualport --report-per-port",
            "a multicast test, as stock perftest under 'jroce run' has", "-g,--mcg --connectionless");

    /** DCQCN is our default, and the other choices are built into HiSilicon's cards. */
    private static final String CONGESTION_TYPE = "--congest_type";

    @Override
    public CommandSpec transform(CommandSpec command) {
        Stream.concat(
                        Stream.of(FOR_A_DRIVER, FIXED_IN_JROCE, FOR_RAW_ETHERNET, CONGESTION_TYPE + "="),
                        REFUSED.values().stream())
                .flatMap(HardwareFlags::flagsIn)
                .forEach(flag ->
                        command.addOption(OptionSpec.builder(namesOf(flag).toArray(String[]::new))
                                .type(flag.endsWith("=") ? String.class : boolean.class)
                                .hidden(true)
                                .build()));
        return command;
    }

    static void refuseUnsupported(ParseResult parsed) {
        for (OptionSpec given : parsed.matchedOptions()) {
            List<String> names = List.of(given.names());
            REFUSED.forEach((hardware, flags) -> Flags.require(
                    flagsIn(flags).map(HardwareFlags::namesOf).noneMatch(names::equals),
                    refusal(String.join(" or ", names), hardware)));
        }
        String algorithm = parsed.matchedOptionValue(CONGESTION_TYPE, "DCQCN");
        Flags.require(
                algorithm.equalsIgnoreCase("DCQCN"), refusal(CONGESTION_TYPE + "=" + algorithm, "a HiSilicon card"));
        String transport = parsed.matchedOptionValue("-c", "").toUpperCase(Locale.ROOT);
        Flags.require(
                !List.of("XRC", "DC", "SRD").contains(transport),
                refusal("-c " + transport, "a card with that transport")
                        + "; this command has RC, UC and UD, and stock perftest under 'jroce run' also has XRC");
    }

    private static String refusal(String flag, String hardware) {
        return "perftest's " + flag + " is not supported, because it needs " + hardware;
    }

    private static List<String> namesOf(String flag) {
        return List.of(flag.replace("=", "").split(",", -1));
    }

    private static Stream<String> flagsIn(String text) {
        return Stream.of(text.split("\\s+", -1));
    }
}
