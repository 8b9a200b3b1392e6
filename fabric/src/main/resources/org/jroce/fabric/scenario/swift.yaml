title: Swift holds the delay at a target, even with more flows than packets in flight
# With 400 flows each window is less than one packet, so the senders pace. The queue is lossy, and has no ECN.
topology: {kind: star, hosts: 5, link: 100Gbps, delay: 1us}
switch:
  queues:
    3: {limit: 2MB}
nic: {cc: swift, recovery: selective}
traffic:
  - {from: 0-1, to: 4, size: 1MB, repeat: forever}
  - {from: 2-3, to: 4, size: 1MB, repeat: forever, start: 1ms}
duration: 20ms
warmup: 8ms
cases:
  4-flows: {}
  400-flows: {traffic.0.qps: 100, traffic.1.qps: 100}
