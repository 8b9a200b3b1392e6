// A libibverbs program that does as it is told, so that a test can work both ends of a connection.
//
//   cc -O2 -o verbs-peer verbs-peer.c -libverbs
//   verbs-peer DEVICE ADDRESS        ADDRESS is the IP address whose RoCEv2 GID it uses
//
// It has one region, one CQ and one QP at a time. It reads a command a line from standard input, and answers each
// with a line: "ok" and any results. Any fault ends it with a message. Numbers are decimal, or hex after 0x.
//
//   memory                                    -> ADDRESS RKEY
//   fill OFFSET BYTES SEED                       write the pattern of that seed
//   dump OFFSET BYTES                         -> the bytes, in hex
//   create                                    -> QPN, of a new RC QP that replaces the last
//   connect ADDRESS QPN PSN OWN_PSN PATH_MTU ACK_TIMEOUT RNR_RETRIES
//   receive ID OFFSET BYTES
//   post OPERATION ID OFFSET BYTES REMOTE_ADDRESS RKEY IMMEDIATE      see `operations`
//   poll SECONDS                              -> ID STATUS OPCODE BYTES HAS_IMMEDIATE IMMEDIATE, as in ibv_wc
#include <arpa/inet.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { PORT = 1, DEPTH = 256, MEMORY_BYTES = 4 << 20, MAX_GIDS = 32 };
enum { ACCESS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE };

static const struct {
  const char *name;
  enum ibv_wr_opcode opcode;
} operations[] = {
    {"write", IBV_WR_RDMA_WRITE},
    {"write_immediate", IBV_WR_RDMA_WRITE_WITH_IMM},
    {"send", IBV_WR_SEND},
    {"send_immediate", IBV_WR_SEND_WITH_IMM},
};

static uint8_t memory[MEMORY_BYTES];
static struct ibv_pd *pd;
static struct ibv_mr *mr;
static struct ibv_cq *cq;
static struct ibv_qp *qp;
static int gid_index;

static void require(int ok, const char *what) {
  if (ok) return;
  fprintf(stderr, "verbs-peer: cannot %s%s%s\n", what, errno ? ": " : "", errno ? strerror(errno) : "");
  _exit(1); // Not exit, which would flush the "ok" that the answer began with.
}

// For the verbs that return their error number.
static void require_zero(int error, const char *what) {
  errno = error;
  require(!error, what);
}

static const char *next_word(void) {
  const char *word = strtok(NULL, " \n");
  require(word != NULL, "find enough arguments");
  return word;
}

static uint64_t next_number(void) {
  char *end;
  uint64_t number = strtoull(next_word(), &end, 0);
  require(!*end, "read a number");
  return number;
}

static struct ibv_sge next_range(void) {
  uint64_t offset = next_number(), bytes = next_number();
  require(offset <= MEMORY_BYTES && bytes <= MEMORY_BYTES - offset, "reach outside the region");
  return (struct ibv_sge){.addr = (uintptr_t)(memory + offset), .length = bytes, .lkey = mr->lkey};
}

static struct ibv_qp *current_qp(void) {
  require(qp != NULL, "use a QP before creating one");
  return qp;
}

static union ibv_gid gid_of(const char *address) {
  union ibv_gid gid = {.raw = {[10] = 0xff, 0xff}};
  require(inet_pton(AF_INET, address, gid.raw + 12) == 1, "read an IPv4 address");
  return gid;
}

static void show_memory(void) { printf(" %" PRIuPTR " %" PRIu32, (uintptr_t)memory, mr->rkey); }

// The top bytes of a linear congruential sequence, which the other end can work out too.
static void fill(void) {
  struct ibv_sge range = next_range();
  uint32_t state = next_number();
  for (uint32_t i = 0; i < range.length; i++) {
    state = state * 1664525 + 1013904223;
    ((uint8_t *)range.addr)[i] = state >> 24;
  }
}

static void dump(void) {
  struct ibv_sge range = next_range();
  putchar(' ');
  for (uint32_t i = 0; i < range.length; i++) {
    uint8_t byte = ((uint8_t *)range.addr)[i];
    putchar_unlocked("0123456789abcdef"[byte >> 4]);
    putchar_unlocked("0123456789abcdef"[byte & 15]);
  }
}

static void create(void) {
  if (qp) require_zero(ibv_destroy_qp(qp), "destroy the QP");
  for (struct ibv_wc left_over; ibv_poll_cq(cq, 1, &left_over) > 0;) continue;
  struct ibv_qp_init_attr shape = {
      .send_cq = cq,
      .recv_cq = cq,
      .cap = {.max_send_wr = DEPTH, .max_recv_wr = DEPTH, .max_send_sge = 1, .max_recv_sge = 1},
      .qp_type = IBV_QPT_RC,
      .sq_sig_all = 1,
  };
  require((qp = ibv_create_qp(pd, &shape)) != NULL, "create a QP");
  struct ibv_qp_attr init = {.qp_state = IBV_QPS_INIT, .port_num = PORT, .qp_access_flags = ACCESS};
  require_zero(ibv_modify_qp(qp, &init, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
               "go to INIT");
  printf(" %" PRIu32, qp->qp_num);
}

static void connect_qp(void) {
  struct ibv_qp_attr to = {
      .ah_attr = {.is_global = 1, .port_num = PORT, .grh = {.sgid_index = gid_index, .hop_limit = 64}},
      .min_rnr_timer = 20, // 10 ms
      .retry_cnt = 7,
      .max_rd_atomic = 1,
      .max_dest_rd_atomic = 1,
  };
  to.ah_attr.grh.dgid = gid_of(next_word());
  to.dest_qp_num = next_number();
  to.rq_psn = next_number();
  to.sq_psn = next_number();
  to.path_mtu = IBV_MTU_256 + __builtin_ffsll(next_number() / 256) - 1;
  to.timeout = next_number();
  to.rnr_retry = next_number();

  int receiving = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
                  IBV_QP_MIN_RNR_TIMER;
  to.qp_state = IBV_QPS_RTR;
  require_zero(ibv_modify_qp(current_qp(), &to, IBV_QP_STATE | receiving), "go to RTR");
  int sending = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
  to.qp_state = IBV_QPS_RTS;
  require_zero(ibv_modify_qp(qp, &to, IBV_QP_STATE | sending), "go to RTS");
}

static void receive(void) {
  struct ibv_recv_wr request = {.wr_id = next_number()}, *refused;
  struct ibv_sge range = next_range();
  request.sg_list = &range;
  request.num_sge = range.length > 0;
  require_zero(ibv_post_recv(current_qp(), &request, &refused), "post a receive");
}

static void post(void) {
  const char *name = next_word();
  size_t i = 0;
  while (strcmp(name, operations[i].name)) require(++i < COUNT(operations), "find that operation");
  struct ibv_send_wr request = {.opcode = operations[i].opcode, .wr_id = next_number()}, *refused;
  struct ibv_sge range = next_range();
  request.sg_list = &range;
  request.num_sge = range.length > 0;
  request.wr.rdma.remote_addr = next_number();
  request.wr.rdma.rkey = next_number();
  request.imm_data = htonl(next_number());
  require_zero(ibv_post_send(current_qp(), &request, &refused), "post a send");
}

static void poll_cq(void) {
  time_t deadline = time(NULL) + next_number();
  struct ibv_wc done;
  int found;
  // Sleeping leaves a guest's only processor to Soft-RoCE.
  while (!(found = ibv_poll_cq(cq, 1, &done)) && time(NULL) <= deadline) usleep(1000);
  require(found > 0, "find a completion");
  printf(" %" PRIu64 " %d %d %" PRIu32 " %d %" PRIu32, done.wr_id, done.status, done.opcode, done.byte_len,
         !!(done.wc_flags & IBV_WC_WITH_IMM), ntohl(done.imm_data));
}

static const struct {
  const char *name;
  void (*run)(void);
} commands[] = {
    {"memory", show_memory}, {"fill", fill},       {"dump", dump}, {"create", create},
    {"connect", connect_qp}, {"receive", receive}, {"post", post}, {"poll", poll_cq},
};

static int find_gid(struct ibv_context *context, union ibv_gid wanted) {
  struct ibv_gid_entry table[MAX_GIDS];
  for (ssize_t i = ibv_query_gid_table(context, table, MAX_GIDS, 0) - 1; i >= 0; i--)
    if (table[i].gid_type == IBV_GID_TYPE_ROCE_V2 && !memcmp(&table[i].gid, &wanted, sizeof wanted))
      return table[i].gid_index;
  return -1;
}

static void open_device(const char *name, const char *address) {
  struct ibv_device **device = ibv_get_device_list(NULL);
  while (device && *device && strcmp(name, ibv_get_device_name(*device))) device++;
  require(device && *device, "find the device");
  struct ibv_context *context = ibv_open_device(*device);
  require(context != NULL, "open the device");
  require((gid_index = find_gid(context, gid_of(address))) >= 0, "find a GID for that address");
  require((pd = ibv_alloc_pd(context)) != NULL, "allocate a PD");
  require((mr = ibv_reg_mr(pd, memory, sizeof memory, ACCESS)) != NULL, "register memory");
  require((cq = ibv_create_cq(context, 2 * DEPTH, NULL, NULL, 0)) != NULL, "create a CQ");
}

int main(int argc, char **argv) {
  if (argc != 3) return fputs("usage: verbs-peer DEVICE ADDRESS\n", stderr), 2;
  setvbuf(stdout, NULL, _IOFBF, 0);
  open_device(argv[1], argv[2]);
  for (char line[256]; fgets(line, sizeof line, stdin); fflush(stdout)) {
    const char *name = strtok(line, " \n");
    if (!name) continue;
    errno = 0;
    size_t i = 0;
    while (strcmp(name, commands[i].name)) require(++i < COUNT(commands), "find that command");
    fputs("ok", stdout);
    commands[i].run();
    putchar('\n');
  }
}
