/* An MPI job's messages in the page. */
#pragma once

#include "analyzer/html/page.h"

/* The matrix of who sends to whom. */
void page_add_matrix(struct page *page);

/* The arrows between the timeline's struct tracks, which it has already. */
void page_add_arrows(struct page *page, const GArray *tracks);
