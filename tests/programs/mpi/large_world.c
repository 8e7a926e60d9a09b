/* Preloaded, it makes a job of one rank look like one of 4,096 to a tool that asks. */
int PMPI_Comm_size(void *comm, int *size) {
    (void)comm;
    *size = 4096;
    return 0;
}
