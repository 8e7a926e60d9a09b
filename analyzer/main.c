#include "analyzer/command.h"

int main(int argc, char **argv) {
    return report_main(argc, argv, NULL);
}
