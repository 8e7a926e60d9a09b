! GPTL's file for its MPI calls. gptl.inc declares them.
