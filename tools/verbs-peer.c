// A libibverbs program that does as it is told, so that a test can work both ends of a connection.
//
//   cc -O2 -o verbs-peer verbs-peer.c -libverbs
//   verbs-peer DEVICE
//
// It has one region, and one QP and CQ at a time. It reads a command a line from standard input, and answers each
// with a line: "ok" and any results. Any fault ends it with a message. Numbers are decimal, or hex after 0x.
//
//   reset                                        destroy the QP, and clear the region
//   memory                                    -> ADDRESS RKEY
//   fill OFFSET BYTES SEED                       write the pattern of that seed
//   dump OFFSET BYTES                         -> the bytes, in hex
//   create TRANSPORT OWN_ADDRESS              -> QPN, of a new QP that replaces the last; see `transports`
//   connect ADDRESS QPN PSN OWN_PSN PATH_MTU ACK_TIMEOUT RNR_RETRIES READS_AND_ATOMICS        for RC and UC
//   bind ADDRESS QPN OWN_PSN OWN_QKEY            for UD, whose datagrams then go to that QP
//   receive ID OFFSET BYTES
//   stage OPERATION ID OFFSET BYTES REMOTE_ADDRESS KEY OPERAND SWAP FENCE SOLICITED           see `operations`
//   post                                         post all that is staged, in one call
//   poll SECONDS                              -> ID STATUS OPCODE BYTES HAS_IMMEDIATE IMMEDIATE SOURCE_QPN (ibv_wc)
//   solicited MILLISECONDS                    -> 1 once any completion has been solicited or has failed, or else 0
//
// KEY is an R_Key, or on UD a Q_Key. OPERAND is the immediate data, the addend or the value to compare with.
#include <arpa/inet.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { PORT = 1, DEPTH = 256, MEMORY_BYTES = 4 << 20, MAX_GIDS = 32, GID_WAIT_SECONDS = 30 };
enum { ACCESS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC };

struct choice {
  const char *name;
  int value;
};

static const struct choice transports[] = {{"rc", IBV_QPT_RC}, {"uc", IBV_QPT_UC}, {"ud", IBV_QPT_UD}, {0}};

static const struct choice operations[] = {
    {"write", IBV_WR_RDMA_WRITE},
    {"write_immediate", IBV_WR_RDMA_WRITE_WITH_IMM},
    {"send", IBV_WR_SEND},
    {"send_immediate", IBV_WR_SEND_WITH_IMM},
    {"send_invalidate", IBV_WR_SEND_WITH_INV},
    {"read", IBV_WR_RDMA_READ},
    {"compare_and_swap", IBV_WR_ATOMIC_CMP_AND_SWP},
    {"fetch_and_add", IBV_WR_ATOMIC_FETCH_AND_ADD},
    {0},
};

static _Alignas(uint64_t) uint8_t memory[MEMORY_BYTES];
static struct ibv_pd *pd;
static struct ibv_mr *mr;
static struct ibv_comp_channel *channel;
static struct ibv_cq *cq;
static struct ibv_qp *qp;
static int gid_index;

// Where datagrams go.
static struct ibv_ah *peer_host;
static uint32_t peer_qpn;

static struct ibv_send_wr staged[DEPTH];
static struct ibv_sge staged_ranges[DEPTH];
static int staged_count;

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

static int next_choice(const struct choice *choices) {
  const char *word = next_word();
  while (choices->name && strcmp(word, choices->name)) choices++;
  require(choices->name != NULL, "find that name");
  return choices->value;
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

static union ibv_gid next_gid(void) {
  const char *address = next_word();
  union ibv_gid gid = {.raw = {[10] = 0xff, 0xff}};
  require(inet_pton(AF_INET, address, gid.raw + 12) == 1 || inet_pton(AF_INET6, address, gid.raw) == 1,
          "read an IP address");
  return gid;
}

static struct ibv_ah_attr next_path(void) {
  return (struct ibv_ah_attr){
      .is_global = 1, .port_num = PORT, .grh = {.dgid = next_gid(), .sgid_index = gid_index, .hop_limit = 64}};
}

static int find_gid(union ibv_gid wanted) {
  struct ibv_gid_entry table[MAX_GIDS];
  for (ssize_t i = ibv_query_gid_table(pd->context, table, MAX_GIDS, 0) - 1; i >= 0; i--)
    if (table[i].gid_type == IBV_GID_TYPE_ROCE_V2 && !memcmp(&table[i].gid, &wanted, sizeof wanted))
      return table[i].gid_index;
  return -1;
}

// The kernel enters a new address in the table a little after `ip` returns.
static int await_gid(union ibv_gid wanted) {
  time_t deadline = time(NULL) + GID_WAIT_SECONDS;
  int index;
  while ((index = find_gid(wanted)) < 0 && time(NULL) <= deadline) usleep(10000);
  require(index >= 0, "find a GID for that address");
  return index;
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

// The CQ goes too, and with it any completions and events that were left.
static void destroy_qp(void) {
  if (!qp) return;
  require_zero(ibv_destroy_qp(qp), "destroy the QP");
  require_zero(ibv_destroy_cq(cq), "destroy the CQ");
  if (peer_host) require_zero(ibv_destroy_ah(peer_host), "destroy the address handle");
  qp = NULL;
  peer_host = NULL;
  staged_count = 0;
}

static void reset(void) {
  destroy_qp();
  memset(memory, 0, sizeof memory);
}

static void create(void) {
  destroy_qp();
  require((cq = ibv_create_cq(pd->context, 2 * DEPTH, NULL, channel, 0)) != NULL, "create a CQ");
  require_zero(ibv_req_notify_cq(cq, 1), "ask for solicited events");
  struct ibv_qp_init_attr shape = {
      .send_cq = cq,
      .recv_cq = cq,
      .cap = {.max_send_wr = DEPTH, .max_recv_wr = DEPTH, .max_send_sge = 1, .max_recv_sge = 1},
      .qp_type = next_choice(transports),
      .sq_sig_all = 1,
  };
  gid_index = await_gid(next_gid());
  require((qp = ibv_create_qp(pd, &shape)) != NULL, "create a QP");
  printf(" %" PRIu32, qp->qp_num);
}

// Each mask names the attributes that the transport needs for that step.
static void make_ready(struct ibv_qp_attr *to, int initial, int receiving, int sending) {
  to->port_num = PORT;
  to->qp_state = IBV_QPS_INIT;
  require_zero(ibv_modify_qp(qp, to, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | initial), "go to INIT");
  to->qp_state = IBV_QPS_RTR;
  require_zero(ibv_modify_qp(qp, to, IBV_QP_STATE | receiving), "go to RTR");
  to->qp_state = IBV_QPS_RTS;
  require_zero(ibv_modify_qp(qp, to, IBV_QP_STATE | IBV_QP_SQ_PSN | sending), "go to RTS");
}

static void connect_qp(void) {
  struct ibv_qp_attr to = {
      .ah_attr = next_path(),
      .qp_access_flags = ACCESS,
      .min_rnr_timer = 20, // 10 ms
      .retry_cnt = 7,
  };
  to.dest_qp_num = next_number();
  to.rq_psn = next_number();
  to.sq_psn = next_number();
  to.path_mtu = IBV_MTU_256 + __builtin_ffsll(next_number() / 256) - 1;
  to.timeout = next_number();
  to.rnr_retry = next_number();
  to.max_rd_atomic = to.max_dest_rd_atomic = next_number();

  int receiving = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN, sending = 0;
  if (current_qp()->qp_type == IBV_QPT_RC) {
    receiving |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    sending = IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
  }
  make_ready(&to, IBV_QP_ACCESS_FLAGS, receiving, sending);
}

static void bind_qp(void) {
  struct ibv_ah_attr path = next_path();
  require((peer_host = ibv_create_ah(current_qp()->pd, &path)) != NULL, "create an address handle");
  peer_qpn = next_number();
  struct ibv_qp_attr to = {.sq_psn = next_number()};
  to.qkey = next_number();
  make_ready(&to, IBV_QP_QKEY, 0, 0);
}

static void receive(void) {
  struct ibv_recv_wr request = {.wr_id = next_number()}, *refused;
  struct ibv_sge range = next_range();
  request.sg_list = &range;
  request.num_sge = range.length > 0;
  require_zero(ibv_post_recv(current_qp(), &request, &refused), "post a receive");
}

static void next_target(struct ibv_send_wr *request) {
  uint64_t address = next_number(), key = next_number(), operand = next_number(), swap = next_number();
  if (request->opcode == IBV_WR_SEND_WITH_INV)
    request->invalidate_rkey = key;
  else
    request->imm_data = htonl(operand);

  if (current_qp()->qp_type == IBV_QPT_UD) {
    request->wr.ud.ah = peer_host;
    request->wr.ud.remote_qpn = peer_qpn;
    request->wr.ud.remote_qkey = key;
  } else if (request->opcode == IBV_WR_ATOMIC_CMP_AND_SWP || request->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
    request->wr.atomic.remote_addr = address;
    request->wr.atomic.rkey = key;
    request->wr.atomic.compare_add = operand;
    request->wr.atomic.swap = swap;
  } else {
    request->wr.rdma.remote_addr = address;
    request->wr.rdma.rkey = key;
  }
}

// Posted a line at a time, each request would be over before the next began.
static void stage(void) {
  require(staged_count < DEPTH, "stage so many requests");
  struct ibv_send_wr *request = &staged[staged_count];
  *request = (struct ibv_send_wr){.opcode = next_choice(operations), .sg_list = &staged_ranges[staged_count]};
  request->wr_id = next_number();
  *request->sg_list = next_range();
  request->num_sge = request->sg_list->length > 0;
  next_target(request);
  if (next_number()) request->send_flags |= IBV_SEND_FENCE;
  if (next_number()) request->send_flags |= IBV_SEND_SOLICITED;
  if (staged_count++) request[-1].next = request;
}

static void post(void) {
  struct ibv_send_wr *refused;
  require(staged_count > 0, "post before staging");
  require_zero(ibv_post_send(current_qp(), staged, &refused), "post a send");
  staged_count = 0;
}

static void poll_cq(void) {
  time_t deadline = time(NULL) + next_number();
  struct ibv_wc done;
  int found;
  // Sleeping leaves a guest's only processor to Soft-RoCE.
  while (!(found = ibv_poll_cq(current_qp()->send_cq, 1, &done)) && time(NULL) <= deadline) usleep(1000);
  require(found > 0, "find a completion");
  printf(" %" PRIu64 " %d %d %" PRIu32 " %d %" PRIu32 " %" PRIu32, done.wr_id, done.status, done.opcode,
         done.byte_len, !!(done.wc_flags & IBV_WC_WITH_IMM), ntohl(done.imm_data), done.src_qp);
}

static void await_solicited(void) {
  struct pollfd events = {.fd = channel->fd, .events = POLLIN};
  int found = poll(&events, 1, next_number());
  require(found >= 0, "wait for an event");
  printf(" %d", found);
}

static const struct {
  const char *name;
  void (*run)(void);
} commands[] = {
    {"reset", reset},   {"memory", show_memory}, {"fill", fill},    {"dump", dump},
    {"create", create}, {"connect", connect_qp}, {"bind", bind_qp}, {"receive", receive},
    {"stage", stage},   {"post", post},          {"poll", poll_cq}, {"solicited", await_solicited},
};

static void open_device(const char *name) {
  struct ibv_device **device = ibv_get_device_list(NULL);
  while (device && *device && strcmp(name, ibv_get_device_name(*device))) device++;
  require(device && *device, "find the device");
  struct ibv_context *context = ibv_open_device(*device);
  require(context != NULL, "open the device");
  require((pd = ibv_alloc_pd(context)) != NULL, "allocate a PD");
  require((mr = ibv_reg_mr(pd, memory, sizeof memory, ACCESS)) != NULL, "register memory");
  require((channel = ibv_create_comp_channel(context)) != NULL, "create a completion channel");
}

int main(int argc, char **argv) {
  if (argc != 2) return fputs("usage: verbs-peer DEVICE\n", stderr), 2;
  setvbuf(stdout, NULL, _IOFBF, 0);
  open_device(argv[1]);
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
