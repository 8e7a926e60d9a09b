/* The page's matrix of which rank sends to which. */
#pragma once

#include "analyzer/html/page.h"

void page_add_matrix(struct page *page);
