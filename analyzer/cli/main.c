#include "analyzer/cli/command.h"

int main(int argc, char **argv) {
    return report_main(argc, argv, (struct cluster){0});
}
