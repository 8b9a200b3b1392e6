title: Go-Back-N's goodput against the loss rate
# Each loss costs a round trip of packets, which is about 200 here. If the NAK or the resent packet is lost too, it
# costs a timeout.
topology: {kind: star, hosts: 2, link: 40Gbps, delay: 10us}
nic: {cc: none, timeout: 250us}
traffic:
  - {from: 0, to: 1, size: 1MB, repeat: forever}
faults:
  - {kind: loss, link: [s0, h1], rate: 0%}
duration: 50ms
cases:
  none: {}
  0.01%: {faults.0.rate: 0.01%}
  0.1%: {faults.0.rate: 0.1%}
  1%: {faults.0.rate: 1%}
  5%: {faults.0.rate: 5%}
