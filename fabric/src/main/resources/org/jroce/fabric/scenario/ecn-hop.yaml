title: One hop with ECN off, and one that clears the marks
# The link from the first switch to the second is the bottleneck. If that hop does not mark, or a later one wipes
# its marks, DCQCN never acts and PFC has to.
topology:
  kind: custom
  hosts: 8
  switches: [first, second]
  link: 40Gbps
  links: [[0, first], [1, first], [2, first], [3, first], [first, second],
          [second, 4], [second, 5], [second, 6], [second, 7]]
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
traffic:
  - {from: 0-3, to: 4-7, size: 1MB, repeat: forever}
duration: 100ms
warmup: 60ms
cases:
  ecn-off: {switches.first.queues.3.ecn: off}
  marks-cleared: {switches.second.clear_ecn: true}
  healthy: {}
