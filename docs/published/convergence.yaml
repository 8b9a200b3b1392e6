title: A second flow joins, with QCN's parameters and with the paper's remedies
topology: {kind: star, hosts: 3, link: 40Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
# The paper starts one flow at 40 Gb/s and the other at zero. Here the first flow's alpha has decayed while it ran alone,
# so the second flow takes the first cuts and falls to nearly zero. With equal alphas, both would get the same cuts.
nics:
  0: {dcqcn: {initial_alpha: 0.01}}
traffic:
  - {from: 0, to: 2, size: 1MB, repeat: forever}
  - {from: 1, to: 2, size: 1MB, repeat: forever, start: 10ms}
duration: 600ms
warmup: 300ms
cases:
  qcn: {switch.queues.3.ecn: 40KB, nic.dcqcn: {byte_counter: 150KB, rate_timer: 1.5ms, g: 1/16}}
  fast-timer: {switch.queues.3.ecn: 40KB, nic.dcqcn: {byte_counter: 10MB, rate_timer: 55us, g: 1/16}}
  random-marks: {nic.dcqcn: {byte_counter: 150KB, rate_timer: 1.5ms, g: 1/16}}
  paper: {}
