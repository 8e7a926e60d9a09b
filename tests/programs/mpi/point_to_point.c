/* Two ranks send and receive in every way. Each exchange has a tag of its own. */
#include "expect.h"

enum { MANY = 100 };

static int other, tag, out[2] = {3, 4}, in[MANY][2];
static MPI_Request requests[2 * MANY];
static MPI_Status statuses[2 * MANY];

static void sent(const char *posted, const char *done) {
    expect("send", other, tag, 8, posted, done);
}

static void received(const char *posted, const char *done) {
    expect("receive", other, tag, 0, posted, done);
}

static void send_next(void) {
    CALL(Send, out, two, MPI_INT, other, ++tag, reversed);
    sent("Send", "Send");
}

/* Both have posted their receives when this returns, as a ready send needs. */
static void receive_next(void) {
    CALL(Irecv, in, two, MPI_INT, other, ++tag, reversed, &requests[0]);
    MPI_Barrier(reversed);
}

#define MODE(blocking, immediate)                                                                  \
    receive_next();                                                                                \
    CALL(blocking, out, two, MPI_INT, other, tag, reversed);                                       \
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);                                                     \
    sent(#blocking, #blocking), received("Irecv", "Wait");                                         \
    receive_next();                                                                                \
    CALL(immediate, out, two, MPI_INT, other, tag, reversed, &requests[1]);                        \
    MPI_Waitall(2, requests, statuses);                                                            \
    sent(#immediate, "Waitall"), received("Irecv", "Waitall");                                     \
    receive_next();                                                                                \
    CALL(blocking##_init, out, two, MPI_INT, other, tag, reversed, &requests[1]);                  \
    MPI_Start(&requests[1]);                                                                       \
    MPI_Waitall(2, requests, statuses);                                                            \
    MPI_Request_free(&requests[1]);                                                                \
    sent("Start", "Waitall"), received("Irecv", "Waitall")

static void modes(void) {
    static char space[4096];
    MPI_Buffer_attach(space, sizeof space);
    MODE(Send, Isend);
    MODE(Bsend, Ibsend);
    MODE(Ssend, Issend);
    MODE(Rsend, Irsend);
}

static void both_ways(void) {
    CALL(Sendrecv, out, two, MPI_INT, other, ++tag, in, two, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
         reversed, MPI_STATUS_IGNORE);
    sent("Sendrecv", "Sendrecv"), received("Sendrecv", "Sendrecv");
    CALL(Sendrecv_replace, in, two, MPI_INT, other, ++tag, other, MPI_ANY_TAG, reversed, statuses);
    sent("Sendrecv_replace", "Sendrecv_replace"), received("Sendrecv_replace", "Sendrecv_replace");
    assert(statuses[0].MPI_SOURCE == other && statuses[0].MPI_TAG == tag && in[0][1] == 4);
#if MPI_VERSION >= 4
    tag++;
    CALL(Isendrecv, out, two, MPI_INT, other, tag, in, two, MPI_INT, other, tag, reversed,
         requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    sent("Isendrecv", "Wait"), received("Isendrecv", "Wait");
#endif
}

static int complete_some(int way, MPI_Status *where, int ignored) {
    int flag = 1, done = 1, indices[4];
    MPI_Status *single = ignored ? MPI_STATUS_IGNORE : where;
    MPI_Status *array = ignored ? MPI_STATUSES_IGNORE : where;
    if (way == 0) MPI_Waitany(4, requests, indices, single);
    if (way == 1) MPI_Waitsome(4, requests, &done, indices, array);
    if (way == 2) MPI_Testany(4, requests, indices, &flag, single);
    if (way == 3) MPI_Testsome(4, requests, &done, indices, array);
    if (way == 4) MPI_Testall(4, requests, &flag, array), done = 3;
    if (way == 5) MPI_Waitall(4, requests, array), done = 3;
    for (int i = 1; way == 6 && i < 4; i++)
        for (flag = 0, done = 3; !flag;) MPI_Test(&requests[i], &flag, single);
    return flag ? done : 0;
}

static void wildcards_in_every_completion(void) {
    static const char *const ways[] = {"Waitany", "Waitsome", "Testany", "Testsome",
                                       "Testall", "Waitall",  "Test"};
    for (int i = 0; i < 14; i++) {
        requests[0] = MPI_REQUEST_NULL;
        CALL(Irecv, in[0], two, MPI_INT, MPI_ANY_SOURCE, tag + 2, reversed, &requests[1]);
        CALL(Isend, out, two, MPI_INT, other, ++tag, reversed, &requests[2]);
        CALL(Irecv, in[1], two, MPI_INT, other, MPI_ANY_TAG, reversed, &requests[3]);
        sent("Isend", ways[i / 2]), received("Irecv", ways[i / 2]);
        send_next();
        received("Irecv", ways[i / 2]);
        for (int left = 3; left;) left -= complete_some(i / 2, statuses, i % 2);
    }
}

static void persistent(void) {
    CALL(Recv_init, in, two, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &requests[0]);
    CALL(Send_init, out, two, MPI_INT, other, ++tag, reversed, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        for (int left = 2; left;) left -= MPI_Waitany(2, requests, in[1], MPI_STATUS_IGNORE) == 0;
        sent("Startall", "Waitany"), received("Startall", "Waitany");
        MPI_Waitall(2, requests, statuses); /* they are inactive */
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void probes(void) {
    MPI_Message message;
    int flag = 0;
    send_next();
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, MPI_STATUS_IGNORE);
    expect("probe", other, tag, 0, "Probe", "Probe");
    for (int i = 0; i < 50; i++) MPI_Iprobe(MPI_ANY_SOURCE, tag, reversed, &flag, statuses);
    expect("probe", other, tag, 0, "Iprobe", "Iprobe");
    CALL(Recv, in, two, MPI_INT, other, tag, reversed, MPI_STATUS_IGNORE);
    received("Recv", "Recv");

    send_next();
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &message, MPI_STATUS_IGNORE);
    CALL(Mrecv, in, two, MPI_INT, &message, MPI_STATUS_IGNORE);
    received("Mprobe", "Mprobe");

    send_next();
    for (flag = 0; !flag;)
        MPI_Improbe(other, MPI_ANY_TAG, reversed, &flag, &message, MPI_STATUS_IGNORE);
    CALL(Imrecv, in, two, MPI_INT, &message, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    received("Improbe", "Improbe");
}

/* The sends are complete at once, so all have one handle, as may those to nobody. */
static void shared_handles(void) {
    MPI_Request nobody, late;
    CALL(Isend, out, two, MPI_INT, other, ++tag, reversed, &late);
    sent("Isend", "Waitany");
    CALL(Isend, out, two, MPI_INT, MPI_PROC_NULL, 0, reversed, &nobody);
    CALL(Recv, in, two, MPI_INT, other, tag, reversed, statuses);
    received("Recv", "Recv");
    for (int i = 0; i < MANY; i++) {
        CALL(Irecv, in[i], two, MPI_INT, MPI_ANY_SOURCE, ++tag, reversed, &requests[i]);
        CALL(Isend, out, two, MPI_INT, other, tag, reversed, &requests[MANY + i]);
        sent("Isend", "Waitall"), received("Irecv", "Waitall");
    }
    MPI_Wait(&nobody, MPI_STATUS_IGNORE);
    MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE);
    MPI_Waitany(1, &late, in[0], MPI_STATUS_IGNORE);
}

static void without_a_message(void) {
    CALL(Sendrecv, out, two, MPI_INT, MPI_PROC_NULL, 0, in, two, MPI_INT, MPI_PROC_NULL,
         MPI_ANY_TAG, reversed, MPI_STATUS_IGNORE);
    CALL(Irecv, in, two, MPI_INT, MPI_PROC_NULL, 0, reversed, &requests[0]);
    CALL(Irecv, in, two, MPI_INT, other, 0, reversed, &requests[1]);
    CALL(Recv_init, in, two, MPI_INT, other, 0, reversed, &requests[2]);
    MPI_Start(&requests[2]);
    MPI_Cancel(&requests[1]);
    MPI_Cancel(&requests[2]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[2]);
    MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN);
    assert(MPI_Isend(out, 2, MPI_DATATYPE_NULL, other, 0, reversed, requests) != MPI_SUCCESS);
}

static void freed_communicator(void) {
    MPI_Comm copy;
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &copy);
    expect("some", -1, 1, 0, "Comm_split", "Comm_split");
    CALL(Irecv, in, two, MPI_INT, MPI_ANY_SOURCE, ++tag, copy, &requests[0]);
    CALL(Ssend, out, two, MPI_INT, other, tag, copy);
    MPI_Comm_free(&copy);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    sent("Ssend", "Ssend"), received("Irecv", "Wait");
}

static void never_waited_for(void) {
    for (int i = 0; i < 2; i++) {
        CALL(Isend, out, two, MPI_INT, other, ++tag, reversed, requests);
        if (i == 0) MPI_Request_free(requests);
        CALL(Recv, in, two, MPI_INT, other, tag, reversed, statuses);
        sent("Isend", "-"), received("Recv", "Recv");
    }
}

int main(void) {
    start();
    other = 1 - rank;
    modes();
    both_ways();
    wildcards_in_every_completion();
    persistent();
    probes();
    shared_handles();
    without_a_message();
    freed_communicator();
    never_waited_for();
    return MPI_Finalize();
}
