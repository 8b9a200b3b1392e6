package org.jroce.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real Slurm cluster of one node, whose daemons and jobs have namespaces of their own. */
final class OneNodeSlurm implements AutoCloseable {
    static final int MAX_ARRAY_SIZE = 4;

    private static final Path PROGRAMS = Jroce.CACHE.resolve("slurm");

    /** Without the scheduler's parameters, each job would wait for up to three seconds. */
    private static final String CONFIGURATION = """
            ClusterName=test
            SlurmctldHost=node(198.18.0.1)
            SlurmUser=root
            PluginDir=%1$s/lib
            AuthInfo=socket=%2$s/munge.socket
            StateSaveLocation=%2$s/state
            SlurmdSpoolDir=%2$s/spool
            SlurmctldPidFile=%2$s/slurmctld.pid
            SlurmdPidFile=%2$s/slurmd.pid
            MailProg=/bin/true
            MpiDefault=none
            ProctrackType=proctrack/linuxproc
            SelectType=select/cons_tres
            SelectTypeParameters=CR_CPU
            SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
            SlurmdParameters=config_overrides
            MessageTimeout=60
            ReturnToService=2
            MaxArraySize=%3$s
            NodeName=node NodeAddr=198.18.0.1 CPUs=3
            PartitionName=open Nodes=node Default=YES
            PartitionName=closed Nodes=node State=DOWN
            """;

    /** This shell is the first process of its PID namespace, so every daemon and job ends with it. */
    private static final String DAEMONS = """
            set -e
            cd "$1"
            echo node >/proc/sys/kernel/hostname
            printf '127.0.0.1 localhost\\n198.18.0.1 node\\n' >hosts
            mount --bind hosts /etc/hosts
            mkdir state spool
            mungekey --keyfile="$1/munge.key"
            munged --force --socket="$1/munge.socket" --key-file="$1/munge.key" --pid-file="$1/munge.pid" \\
              --seed-file="$1/munge.seed" --log-file="$1/munge.log"
            slurmctld -D &
            until scontrol ping | grep -q UP; do kill -0 $!; sleep 0.1; done
            slurmd -D -d "$(command -v slurmstepd)" &
            wait -n
            """;

    private final Namespace namespace;
    private final List<String> environment;

    OneNodeSlurm(Path folder) throws IOException {
        Needs.that(Files.isDirectory(PROGRAMS), "needs tools/fetch-slurm");
        Needs.namespaces();
        Path configuration = Files.writeString(
                folder.resolve("slurm.conf"), CONFIGURATION.formatted(PROGRAMS, folder, MAX_ARRAY_SIZE));
        // No job gets a cgroup, but slurmd loads a plug-in anyway, and that of version 2 asks systemd for a scope.
        Files.writeString(folder.resolve("cgroup.conf"), "CgroupPlugin=cgroup/v1\n");
        environment = List.of(
                "SLURM_CONF=" + configuration,
                "LD_LIBRARY_PATH=" + PROGRAMS.resolve("lib"),
                "PATH=" + PROGRAMS.resolve("bin") + ":" + System.getenv("PATH"));
        namespace = Namespace.create("slurm");
        // Slurm looks names up only for the kinds of address that an interface other than loopback has.
        namespace.ip("link add wire0 up type veth peer name wire1");
        namespace.ip("address add 198.18.0.1/24 dev wire0");
        Program daemons = start(
                folder,
                Program.words("unshare --mount --uts --pid --kill-child --mount-proc bash -c"),
                DAEMONS,
                "-",
                folder);
        daemons.awaitWhileAlive(
                "an idle node",
                () -> Files.exists(folder.resolve("slurmd.pid"))
                        && start(folder, "sinfo", "--noheader", "--partition=open", "--format=%T")
                                .await()
                                .out()
                                .equals("idle\n"));
    }

    /** Starts a command as a user of the cluster would, in this working folder. */
    Program start(Path folder, Object... words) {
        // If Maven runs as a background job, its children ignore SIGINT.
        return namespace.start("env", "--default-signal=INT", "--chdir=" + folder, environment, List.of(words));
    }

    @Override
    public void close() {
        namespace.close();
    }
}
